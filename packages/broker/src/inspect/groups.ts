// Listing the groups of both kinds.

import type { Context } from "../context.ts";
import { decodeValue, KIND, numberIn, statePages } from "../state.ts";
import type { Place, SubscriptionInfo, Subscriptions } from "../subscriptions/types.ts";
import { Turns } from "../waiting.ts";
import type { GroupKind, GroupSummary } from "./types.ts";

/** Of a group's partitions, those that are looked at for its oldest message. */
export const PARTITIONS_MEASURED = 64;
/** In the key of a committed offset. */
const NAME_AT = 9;

/** What is known of a group without a look at its messages. */
export interface Listed extends Omit<GroupSummary, "lagMs" | "oldest" | "stuck"> {
  /** For a group that commits offsets: the first few with something left to read. */
  readonly behind: readonly Place[];
}

const NO_COUNTS = { members: 0, pending: 0, leased: 0, retrying: 0, deadLetters: 0 };
const NO_FLAGS = { paused: false, stalled: false, ephemeral: false };

export function keyOf(topic: string, kind: GroupKind, group: string): string {
  return `${topic} ${group} ${kind}`;
}

/** By topic and then name. */
export async function listGroups(
  context: Context,
  subscriptions: Subscriptions,
  topic?: string,
): Promise<Listed[]> {
  const subscribed = subscriptions.list(topic).map(listed);
  const committing = await offsetGroups(context, topic);
  const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return [...subscribed, ...committing].sort(
    (a, b) => order(a.topic, b.topic) || order(a.group, b.group),
  );
}

function listed(info: SubscriptionInfo): Listed {
  const { topic, group, lag, members, pending, leased, retrying, deadLetters } = info;
  const { paused, stalled, ephemeral } = info;
  const counts = { lag, members, pending, leased, retrying, deadLetters };
  return { topic, group, kind: "subscription", ...counts, paused, stalled, ephemeral, behind: [] };
}

async function offsetGroups({ engine, catalog }: Context, only?: string): Promise<Listed[]> {
  const groups = new Map<string, Listed & { lag: number; behind: Place[] }>();
  const turns = new Turns();
  const topicId = only === undefined ? undefined : catalog.require(only).id;
  for await (const page of statePages(engine, KIND.groupOffset, topicId)) {
    for (const { key, value } of page) {
      const id = { topicId: numberIn(key, 0), partition: numberIn(key, 1) };
      const topic = catalog.getById(id.topicId)?.name;
      if (topic === undefined) continue;
      const group = key.toString("utf8", NAME_AT);
      const name = keyOf(topic, "offsets", group);
      const known = groups.get(name) ?? {
        topic,
        group,
        kind: "offsets",
        ...NO_COUNTS,
        ...NO_FLAGS,
        lag: 0,
        behind: [],
      };
      groups.set(name, known);

      const { start, end } = engine.offsets(id);
      const offset = Math.max(start, (decodeValue(value) as { offset: number }).offset);
      if (offset < end) {
        known.lag += end - offset;
        if (known.behind.length < PARTITIONS_MEASURED)
          known.behind.push({ partition: id.partition, offset });
      }
      await turns.step();
    }
  }
  return [...groups.values()];
}
