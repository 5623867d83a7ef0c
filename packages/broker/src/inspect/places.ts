// How much topics hold, and where their messages lie. Only indexes are read.

import type { Context } from "../context.ts";
import type { Engine } from "../engine/engine.ts";
import type { Place } from "../subscriptions/types.ts";
import type { Topic } from "../types.ts";
import type { Turns } from "../waiting.ts";
import type { Location, PartitionSize } from "./types.ts";

export async function partitionSize(
  engine: Engine,
  topic: Topic,
  partition: number,
  turns: Turns,
): Promise<PartitionSize> {
  const id = { topicId: topic.id, partition };
  const { start, end } = engine.offsets(id);
  const sizeBytes = start < end ? (await engine.summary(id)).sizeBytes : 0;
  await turns.step();
  return { partition, start, end, sizeBytes };
}

/** Of the message at `place`, or the first after it. */
export async function locationOf(
  { engine, time }: Context,
  topic: Topic,
  { partition, offset }: Place,
): Promise<Location | undefined> {
  const id = { topicId: topic.id, partition };
  const { start, end } = engine.offsets(id);
  if (Math.max(start, offset) >= end) return undefined;
  const [batch] = await engine.list(id, offset, 1);
  return batch && { storedAt: time.onCalendar(batch.storeTime), position: batch.position };
}
