import type { DryRun, Lease, Member, Subscriptions } from "../../subscriptions/types.ts";
import { audited } from "./audit.ts";
import type { Gate } from "./gate.ts";
import {
  anyone,
  checked,
  checkedNow,
  guard,
  readable,
  requireListing,
  type Rules,
  toBroker,
  toTopic,
} from "./rules.ts";

/** By the guarded members that stand for them. */
const MEMBERS = new WeakMap<Member, Member>();

export const SUBSCRIPTIONS: Rules<Subscriptions> = {
  join:
    (join, gate, path) =>
    async (topic, ...rest) => {
      gate.require("consume", topic);
      const member = await join(topic, ...rest);
      const guarded = guard(member, memberRules(topic), gate, path);
      MEMBERS.set(guarded, member);
      return guarded;
    },
  settle: (settle, gate) => (answers) => withOwnLeases(gate, answers, settle),
  renew: (renew, gate) => (leases, leaseMs, member) =>
    withOwnLeases(gate, leases, (known) => renew(known, leaseMs, member && MEMBERS.get(member))),
  prolong: checkedNow(toBroker("administer")),
  ensure: checked(toTopic("consume")),

  list: (list, gate) => (topic) => {
    requireListing(gate, topic);
    return readable(gate, list(topic));
  },
  describe: checked(toTopic("read")),
  pending: checked(toTopic("read")),
  fateOf: checked(toTopic("read")),
  deadLetters: checked(toTopic("read")),
  deadLetterCauses: checked(toTopic("read")),

  configure: audited(toTopic("consume")),
  pause: audited(toTopic("consume")),
  resume: audited(toTopic("consume")),
  seek: audited((gate, topic: string, _group: string, _to: unknown, options?: DryRun) =>
    gate.require(options?.dryRun ? "read" : "consume", topic),
  ),
  redrive: audited((gate, topic: string, _group: string, options?: DryRun) =>
    gate.require(options?.dryRun ? "read" : "consume", topic),
  ),
  discard: audited((gate, topic: string, _group: string, options?: DryRun) =>
    gate.require(options?.dryRun ? "read" : "administer", topic),
  ),
  intervene: audited(toBroker("administer")),
  delete: audited(toBroker("administer")),
};

function memberRules(topic: string): Rules<Member> {
  return {
    subscriptionId: anyone,
    topic: anyone,
    group: anyone,
    position: anyone,
    receive:
      (receive, gate) =>
      async (...args) => {
        gate.require("consume", topic);
        const deliveries = await receive(...args);
        if (gate.may("consume", topic)) return deliveries;
        // The right was lost while it waited.
        const answers = deliveries.map((lease) => ({ ...lease, outcome: "release" as const }));
        await gate.guarded.broker.subscriptions.settle(answers);
        throw gate.refusal("consume", topic);
      },
    leave: anyone,
    [Symbol.asyncDispose]: anyone,
  };
}

/** Which of the leases have a subscription. It throws if any is of a topic that may not be consumed. */
export function requireOwnLeases(gate: Gate, leases: readonly Lease[]): boolean[] {
  gate.requireWriter();
  return leases.map(({ subscriptionId }) => {
    const topic = gate.guarded.topicOfSubscription(subscriptionId);
    if (topic === undefined || gate.may("consume", topic)) return topic !== undefined;
    throw gate.refuse("may not consume the topic of that lease. Ask an admin for the right");
  });
}

async function withOwnLeases<Held extends Lease>(
  gate: Gate,
  leases: readonly Held[],
  call: (leases: readonly Held[]) => Promise<boolean[]>,
): Promise<boolean[]> {
  if (gate.may("administer")) return call(leases);
  const known = requireOwnLeases(gate, leases);
  const results = await call(leases.filter((_, at) => known[at]));
  let next = 0;
  return known.map((asked) => asked && results[next++] === true);
}
