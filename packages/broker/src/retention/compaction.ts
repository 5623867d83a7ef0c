// Keeping only each key's last message. It works upwards, so a tombstone outlasts what it deletes.

import { filterBatch, ProtocolError, readBatchHeader, RecordCursor } from "@varve/protocol/records";
import type { Context } from "../context.ts";
import type { PartitionId } from "../engine/engine.ts";
import { copyBatches, endOfBatch } from "../messages/batches.ts";
import { decodeValue, encodeValue, KIND, stateKey } from "../state.ts";
import type { Topic } from "../types.ts";
import type { Turns } from "../waiting.ts";
import { endOfRun } from "./expiry.ts";
import { LatestOffsets } from "./latest-offsets.ts";
import { Rewriter } from "./rewriter.ts";

const READ_BYTES = 1024 * 1024;

/** A partition's state between passes. */
interface Progress {
  /** Below this offset, no key occurs twice. */
  readonly cleanTo: number;
  /** The tombstones below `offset` have had nothing left to delete since `time`. */
  readonly tombstones?: { readonly offset: number; readonly time: number } | undefined;
}

/** Resolves to whether a pass was due. */
export async function compact(
  context: Context,
  topic: Topic,
  partition: number,
  turns: Turns,
): Promise<boolean> {
  const { engine, settings } = context;
  const id = { topicId: topic.id, partition };
  const { start, end } = engine.offsets(id);
  if (start === end) return false;
  const key = stateKey(KIND.compaction, topic.id, partition);
  const stored = await engine.get(key);
  const { cleanTo, tombstones } = stored
    ? (decodeValue(stored) as Progress)
    : ({ cleanTo: 0 } as Progress);

  const now = settings.clock.now();
  const dirtyFrom = Math.max(start, cleanTo);
  const dirty = await dirtyRun(context, topic, id, dirtyFrom, turns);
  let expired =
    tombstones && now >= tombstones.time + topic.settings.tombstoneMs
      ? tombstones.offset
      : undefined;
  if (!dirty.due && expired === undefined) return false;

  const latest = new LatestOffsets();
  let to = dirtyFrom;
  for await (const batch of batchesOf(context, id, dirtyFrom, dirty.end, turns)) {
    await noteKeys(context, topic, partition, batch, latest);
    to = endOfBatch(batch);
    if (latest.full) break;
  }

  let tombstonesStay = false;
  const stays = (record: RecordCursor): boolean => {
    if (latest.supersedes(record)) return false;
    if (record.valueLength >= 0 || record.keyLength < 0) return true;
    if (record.offset < (expired ?? 0)) return false;
    return (tombstonesStay = true);
  };
  const rewriter = new Rewriter(context, id, topic.settings.indexing);
  for await (const batch of batchesOf(context, id, start, to, turns)) {
    // Its policy may have been changed meanwhile, to keep just these messages.
    if (!context.catalog.getById(topic.id)?.settings.compacts) return true;
    const kept = await survivorsOf(batch, stays);
    // Fewer records may yet compress worse, and segments may have been made smaller. What this
    // batch then keeps, a tombstone must go on deleting.
    if (kept && kept !== batch && kept.length > engine.maxBatchBytes) expired = 0;
    await rewriter.decide(batch, kept);
  }
  await rewriter.finish();

  const waiting = expired === undefined ? tombstones : undefined;
  const progress: Progress = {
    cleanTo: to,
    tombstones: tombstonesStay
      ? (waiting ?? { offset: to, time: settings.clock.now() })
      : undefined,
  };
  await engine.commit({ state: [{ key, value: encodeValue(progress) }], reserve: true });
  return true;
}

/** The batches that are new since the last pass and old enough, and whether they are worth one. */
async function dirtyRun(
  { engine, settings }: Context,
  { settings: { compactionLagMs, dirtyRatio } }: Topic,
  id: PartitionId,
  from: number,
  turns: Turns,
): Promise<{ end: number; due: boolean }> {
  const storedBy = settings.clock.now() - compactionLagMs;
  const visibleEnd = engine.offsets(id).end;
  let bytes = 0;
  const end = await endOfRun(
    engine,
    id,
    from,
    ({ baseOffset, storeTime, sizeBytes }) => {
      const takes = baseOffset < visibleEnd && storeTime <= storedBy;
      if (takes) bytes += sizeBytes;
      return takes;
    },
    turns,
  );
  return { end, due: bytes > 0 && bytes >= dirtyRatio * (await engine.summary(id)).sizeBytes };
}

async function* batchesOf(
  { engine, closed }: Context,
  id: PartitionId,
  from: number,
  to: number,
  turns: Turns,
): AsyncGenerator<Buffer, void> {
  for (let offset = from; offset < to;) {
    const batches = await copyBatches(engine, id, offset, READ_BYTES);
    if (batches.length === 0) return;
    for (const batch of batches) {
      if (readBatchHeader(batch).baseOffset >= to) return;
      closed.throwIfAborted();
      yield batch;
      offset = endOfBatch(batch);
      await turns.step(batch.length);
    }
  }
}

/** A batch that cannot be read stays as it is, and supersedes nothing. */
async function noteKeys(
  context: Context,
  topic: Topic,
  partition: number,
  batch: Buffer,
  latest: LatestOffsets,
): Promise<void> {
  try {
    const cursor = await RecordCursor.open(batch);
    // Only a compressed batch is unchecked so far. Readers get none of one that breaks halfway.
    if (cursor.header.compression !== "none") {
      for (const trial = new RecordCursor(batch, cursor.bytes); trial.next(););
    }
    while (cursor.next()) latest.note(cursor);
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    const message =
      `The batch at offset ${readBatchHeader(batch).baseOffset} of partition ${partition} of ${topic.name} ` +
      `cannot be read, so compaction keeps it whole. ${error.message}`;
    context.settings.onEvent({ level: "warn", code: "batch-unreadable", message });
  }
}

async function survivorsOf(
  batch: Buffer,
  stays: (record: RecordCursor) => boolean,
): Promise<Buffer | undefined> {
  try {
    return await filterBatch(batch, stays);
  } catch (error) {
    if (error instanceof ProtocolError) return batch;
    throw error;
  }
}
