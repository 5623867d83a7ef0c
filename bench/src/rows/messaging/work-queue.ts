import { wrongData } from "../../harness/errors.ts";
import { Resources } from "../../harness/resources.ts";
import { alternate, Contender } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atLeast } from "../../harness/statistics.ts";
import { count, GIB, secondsSince } from "../../harness/units.ts";
import { varveArguments } from "../../peers/varve.ts";
import { describeBullMq, installBullMq } from "./bullmq.ts";
import type { Sending } from "./sdk.ts";
import { IN_BULK, MESSAGE_BYTES, startBroker, startClient } from "./systems.ts";
import type { SdkName } from "./worker.ts";

const CONCURRENCY = 64;

/** Varve's rounds are longer, so that each crosses a segment roll. */
const FULL = { Varve: 135_000, BullMQ: 30_000 };
const QUICK = { Varve: 5000, BullMQ: 5000 };

const SENDING = {
  singly: { senders: CONCURRENCY, messagesAtOnce: 1 },
  "in bulk": IN_BULK,
} satisfies Record<string, Sending>;

type Measure = keyof typeof SENDING;

const MEASURES: readonly Measure[] = ["singly", "in bulk"];

/** B7: messages sent, handled and acknowledged through each system's Node SDK. */
export const workQueueSuite: Suite = {
  rows: ["B7"],
  programs: ["npm", "redis-server"],
  diskBytes: 4 * GIB,
  async measure(session) {
    const plan = session.quick ? QUICK : FULL;
    await installBullMq();
    await using resources = new Resources();
    const varve = await contender("Varve", plan, session, resources);
    const bullMq = await contender("BullMQ", plan, session, resources);
    await alternate([varve, bullMq], session.rounds);
    const comparisons = MEASURES.map((measure) =>
      varve.against(bullMq, measure, `Work queue, sent ${measure}, messages a second`, atLeast(5)),
    );
    const setup = [
      `${session.rounds} rounds of ${count(plan.Varve)} messages for Varve and ${count(plan.BullMQ)} for BullMQ, after one more as a warm-up: so many sent singly, and as many in bulk.`,
      `Varve: \`varve ${varveArguments("DIR").join(" ")}\`, and the SDK's defaults.`,
      await describeBullMq(),
    ];
    return [{ row: "B7", comparisons, setup }];
  },
};

async function contender(
  name: SdkName,
  plan: typeof FULL,
  session: Session,
  resources: Resources,
): Promise<Contender<Measure>> {
  const broker = await startBroker(name, session, resources);
  const client = await startClient(name, broker, resources);
  const rateOf = async (messages: number, sending: Sending): Promise<number> => {
    await client.call("consume", CONCURRENCY);
    const start = performance.now();
    await client.call("send", messages, sending);
    await client.call("stopAfter", messages);
    await broker.caughtUp();
    const rate = messages / secondsSince(start);
    const left = (await client.call("remaining")).messages;
    if (left !== 0) throw wrongData(`${name} holds ${left} messages that were acknowledged`);
    return rate;
  };
  // Node's compiler needs about a round to finish, on cores that are this busy.
  for (const measure of MEASURES) await rateOf(plan[name], SENDING[measure]);

  return new Contender<Measure>(name === "Varve" ? name : "BullMQ, durable Redis", async () => {
    const sample: Partial<Record<Measure, number>> = {};
    for (const measure of MEASURES) {
      sample[measure] = await session.undisturbed(plan[name] * MESSAGE_BYTES, () =>
        rateOf(plan[name], SENDING[measure]),
      );
    }
    return sample;
  });
}
