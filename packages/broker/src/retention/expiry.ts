// Moving partitions' starts: by age, by size, and by what every group has consumed.

import type { Context } from "../context.ts";
import type { BatchInfo, Engine, PartitionId, Trim } from "../engine/engine.ts";
import { inCommits } from "../engine/limits.ts";
import type { Groups, Topic } from "../types.ts";
import type { Turns } from "../waiting.ts";

const LIST_BATCHES_MAX = 4096;

export async function expire(
  context: Context,
  groups: Groups,
  topic: Topic,
  turns: Turns,
): Promise<void> {
  const { engine, settings, closed, catalog } = context;
  const { retentionMs, retentionBytes, untilConsumed } = topic.settings;
  const consumed = untilConsumed ? await consumedByAll(groups, topic) : undefined;
  const storedBy = settings.clock.now() - retentionMs;
  const trims: Trim[] = [];
  for (let partition = 0; partition < topic.partitions; partition++) {
    const id = { topicId: topic.id, partition };
    const { start, end } = engine.offsets(id);
    if (start === end) continue;
    let offset = consumed?.get(partition) ?? 0;
    if (retentionMs < Infinity || retentionBytes < Infinity) {
      let excess =
        retentionBytes < Infinity ? (await engine.summary(id)).sizeBytes - retentionBytes : 0;
      // As in Kafka, at least `retention.bytes` stay.
      const goes = (batch: BatchInfo): boolean =>
        (excess -= batch.sizeBytes) >= 0 || batch.storeTime <= storedBy;
      offset = Math.max(offset, await endOfRun(engine, id, start, goes, turns));
    }
    if (offset > start) trims.push({ ...id, offset });
    await turns.step();
    closed.throwIfAborted();
  }
  for (const some of inCommits(trims, () => 0, engine.maxCommitBytes)) {
    // Its settings may have been changed meanwhile, to keep just these messages.
    if (catalog.getById(topic.id) !== topic) return;
    await engine.commit({ trims: some, reserve: true });
  }
}

/** The offset after the batches from `start` on that `accepts` takes without a break. */
export async function endOfRun(
  engine: Engine,
  id: PartitionId,
  start: number,
  accepts: (batch: BatchInfo) => boolean,
  turns: Turns,
): Promise<number> {
  let offset = start;
  // Most often the first batch already ends the run.
  for (let limit = 1; ; limit = Math.min(64 * limit, LIST_BATCHES_MAX)) {
    const batches = await engine.list(id, offset, limit);
    for (const batch of batches) {
      if (!accepts(batch)) return offset;
      offset = batch.baseOffset + batch.offsetCount;
    }
    if (batches.length < limit) return offset;
    await turns.step(64 * batches.length);
  }
}

/** A group that has committed anywhere in the topic holds back every partition that it has not. */
async function consumedByAll(groups: Groups, topic: Topic): Promise<Map<number, number>> {
  const names = new Set<string>();
  const partitions = new Map<number, { readers: number; least: number }>();
  for await (const { group, partition, offset } of groups.positions(topic.name)) {
    names.add(group);
    const { readers, least } = partitions.get(partition) ?? { readers: 0, least: Infinity };
    partitions.set(partition, { readers: readers + 1, least: Math.min(least, offset) });
  }
  const readByAll = [...partitions].filter(([, { readers }]) => readers === names.size);
  return new Map(readByAll.map(([partition, { least }]) => [partition, least]));
}
