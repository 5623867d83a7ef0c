// Reading a partition: from offsets to positions by the consume queue, and to bytes by the log.

import type { QueueEntry } from "@varve/index";
import { type CommitLog, type Lease, StoreError } from "@varve/store";
import type { BatchLease, PartitionId, ReadRange } from "../engine.ts";
import { leaseOf, NO_BATCHES } from "../lease.ts";
import { BATCH_PREFIX_BYTES, type BatchEntry, decodeEntry, type Entry } from "./entries.ts";
import { disagreement, hasCode } from "./errors.ts";
import type { Partitions } from "./indexes/partitions.ts";

export interface Stored {
  readonly log: CommitLog;
  readonly partitions: Partitions;
}

export interface LeasedEntries extends Disposable {
  readonly entries: readonly BatchEntry[];
}

export async function readBatches(
  stored: Stored,
  id: PartitionId,
  range: ReadRange,
): Promise<BatchLease> {
  const leased = await leaseEntries(stored, id, async () => {
    const { start, end } = stored.partitions.offsets(id);
    const limits = { endOffset: Math.min(range.endOffset, end), bytesMax: range.maxBytes };
    const offset = Math.max(range.offset, start);
    if (offset >= limits.endOffset) return [];
    const found = await stored.partitions.queue.read(id.topicId, id.partition, offset, limits);
    const tooLarge = (found[0]?.payloadBytes ?? 0) - BATCH_PREFIX_BYTES > range.maxBytes;
    return tooLarge && !range.atLeastOne ? [] : found;
  });
  if (!leased) return NO_BATCHES;
  return leaseOf(
    leased.entries.map(({ bytes }) => bytes),
    () => leased[Symbol.dispose](),
  );
}

/** Leases the batches that `lookUp` names, and asks it again if reclaiming took one meanwhile. */
export async function leaseEntries(
  { log }: Stored,
  id: PartitionId,
  lookUp: () => Promise<QueueEntry[]>,
): Promise<LeasedEntries | undefined> {
  for (let before: QueueEntry[] = []; ;) {
    const found = await lookUp();
    if (found.length === 0) return undefined;
    try {
      return decode(await leaseUpToDamage(log, found), id, found);
    } catch (error) {
      if (hasCode(error, "STORE_NO_FRAME"))
        throw disagreement("it names a place where no frame starts");
      if (!hasCode(error, "STORE_SEGMENT_REMOVED")) throw error;
      const same =
        found.length === before.length &&
        found.every((one, at) => one.position === before[at]?.position);
      if (same) throw disagreement("it names a segment that was removed");
      before = found;
    }
  }
}

/** A reader gets everything before the damage, and hears of it only when it is next. */
async function leaseUpToDamage(log: CommitLog, found: readonly QueueEntry[]): Promise<Lease> {
  try {
    return await log.lease(found);
  } catch (error) {
    if (!(error instanceof StoreError) || error.code !== "STORE_DAMAGED" || found.length === 1)
      throw error;
    return leaseUpToDamage(log, found.slice(0, found.length >> 1));
  }
}

function decode(lease: Lease, id: PartitionId, found: readonly QueueEntry[]): LeasedEntries {
  try {
    const entries = lease.payloads.map((payload, at) => {
      const { position, baseOffset } = found[at] as QueueEntry;
      const entry = decodeEntry(payload, position);
      if (isBatchAt(entry, id, baseOffset)) return entry;
      throw disagreement(`position ${position} holds another entry`);
    });
    return { entries, [Symbol.dispose]: () => lease.release() };
  } catch (error) {
    lease.release();
    throw error;
  }
}

function isBatchAt(entry: Entry, id: PartitionId, baseOffset: number): entry is BatchEntry {
  return (
    entry.kind === "batch" &&
    entry.topicId === id.topicId &&
    entry.partition === id.partition &&
    entry.baseOffset === baseOffset
  );
}
