// Which offsets and state a repaired log no longer has, as far as anything still tells.

import type { QueueEntry } from "@varve/index";
import type { ByteRange } from "@varve/store";
import type { PartitionId } from "../engine/engine.ts";
import type { Core } from "../engine/file/core.ts";
import { leaseEntries } from "../engine/file/read.ts";

interface LostRun extends PartitionId {
  readonly baseOffset: number;
  readonly offsetCount: number;
}

export interface Losses {
  /** Batches that the index knew, and whose frames were given up. */
  readonly batches: (LostRun & { readonly gapFrom: number; readonly storeTime: number })[];
  /** Offsets that no batch spans, and that compaction did not remove. */
  readonly holes: LostRun[];
}

export async function findLosses(core: Core, givenUp: readonly ByteRange[]): Promise<Losses> {
  const { partitions } = core;
  const losses: Losses = { batches: [], holes: [] };
  const isGone = ({ position, payloadBytes }: QueueEntry): boolean =>
    givenUp.some(({ start, end }) => position < end && start < position + payloadBytes);

  for (const id of partitions.queue.partitions()) {
    if (partitions.isDropped(id.topicId)) continue;
    const { start } = partitions.offsets(id);
    let reached = start;
    for (
      let page;
      (page = await partitions.queue.read(id.topicId, id.partition, reached)).length > 0;
    ) {
      for (const entry of page) {
        const { baseOffset, offsetCount, storeTime } = entry;
        if (isGone(entry))
          losses.batches.push({ ...id, baseOffset, offsetCount, storeTime, gapFrom: reached });
        else if (baseOffset > reached) {
          using leased = await leaseEntries(core, id, () => Promise.resolve([entry]));
          const missing = (leased?.entries[0]?.moved?.gapFrom ?? baseOffset) - reached;
          if (missing > 0) losses.holes.push({ ...id, baseOffset: reached, offsetCount: missing });
        }
        reached = baseOffset + offsetCount;
      }
    }
  }
  return losses;
}
