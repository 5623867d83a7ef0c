import type { DryRun } from "../../subscriptions/types.ts";
import type { GroupOffset, Groups, Topic, Topics } from "../../types.ts";
import { audited } from "./audit.ts";
import type { Gate } from "./gate.ts";
import { type Call, checked, type Rules, toBroker, whileReadable } from "./rules.ts";

export const TOPICS: Rules<Topics> = {
  list: (list, gate) => () => {
    gate.requireLogin();
    return list().filter(({ name }) => gate.may("see", name));
  },
  get: ifVisible,
  getById: ifVisible,
  getByUuid: ifVisible,
  ensure: checked((gate, name: string) => {
    const exists = gate.guarded.broker.topics.get(name) !== undefined;
    if (exists && gate.may("see", name)) return;
    if (!gate.may("consume", name)) gate.require("produce", name);
  }),
  create: audited(toBroker("administer")),
  configure: audited(toBroker("administer")),
  addPartitions: audited(toBroker("administer")),
  purge: audited(toBroker("administer")),
  delete: audited(toBroker("administer")),
};

export const GROUPS: Rules<Groups> = {
  commit: checked((gate, _group: string, offsets: readonly GroupOffset[]) => {
    gate.requireWriter();
    for (const { topic } of offsets) gate.require("consume", topic);
  }),
  position: checked((gate, _group: string, topic: string) => gate.require("read", topic)),
  positions: whileReadable,
  reset: audited((gate, _group: string, topic: string, _to: unknown, options?: DryRun) =>
    gate.require(options?.dryRun ? "read" : "consume", topic),
  ),
  forget: audited(toBroker("administer")),
};

function ifVisible<Key>(
  get: Call<[Key], Topic | undefined>,
  gate: Gate,
): Call<[Key], Topic | undefined> {
  return (key) => {
    const topic = get(key);
    return topic && gate.may("see", topic.name) ? topic : undefined;
  };
}
