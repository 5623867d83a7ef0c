// Keeping only each key's last message. It works upwards, so a tombstone outlasts what it deletes.

import { filterBatch, ProtocolError, readBatchHeader, RecordCursor } from "@varve/protocol/records";
import type { Context } from "../context.ts";
import type { PartitionId } from "../engine/engine.ts";
import { copyBatches, endOfBatch } from "../messages/batches.ts";
import { decodeValue, encodeValue, KIND, stateKey } from "../state.ts";
import type { Topic } from "../types.ts";
import type { Turns } from "../waiting.ts";
import { endOfRun } from "./batch-runs.ts";
import { LatestOffsets } from "./latest-offsets.ts";
import { Rewriter } from "./rewriter.ts";

const READ_BYTES = 1024 * 1024;

/** A partition's state between passes. */
interface Compacted {
  /** Below this offset, no key occurs twice. */
  readonly cleanTo: number;
  /** The tombstones below `offset` have had nothing left to delete since `time`. */
  readonly tombstones?: { readonly offset: number; readonly time: number } | undefined;
}

/** Resolves to the partition's next pass, if one is due. */
export async function planCompaction(
  context: Context,
  topic: Topic,
  partition: number,
  turns: Turns,
): Promise<(() => Promise<void>) | undefined> {
  const { engine, settings } = context;
  const id = { topicId: topic.id, partition };
  const { start, end } = engine.offsets(id);
  if (start === end) return undefined;
  const key = stateKey(KIND.compaction, topic.id, partition);
  const stored = await engine.get(key);
  const { cleanTo, tombstones }: Compacted = stored
    ? (decodeValue(stored) as Compacted)
    : { cleanTo: 0 };

  const from = Math.max(start, cleanTo);
  const dirty = await dirtyRun(context, topic, id, from, turns);
  const tombstonesDue =
    tombstones !== undefined &&
    settings.clock.now() >= tombstones.time + topic.settings.tombstoneMs;
  if (!dirty.due && !tombstonesDue) return undefined;

  return async () => {
    const latest = new LatestOffsets();
    let to = from;
    for await (const batch of batchesOf(context, id, from, dirty.end, turns)) {
      await noteKeys(context, topic, partition, batch, latest);
      to = endOfBatch(batch);
      if (latest.full) break;
    }
    const pass = {
      latest,
      from: start,
      to,
      tombstonesGoBelow: tombstonesDue ? tombstones.offset : 0,
    };
    const result = await thinOut(context, topic, id, pass, turns);
    if (!result) return;

    // Newer tombstones wait behind those whose time is running already.
    const waiting =
      tombstonesDue || !tombstones ? { offset: to, time: settings.clock.now() } : tombstones;
    const compacted: Compacted = {
      cleanTo: to,
      tombstones: result.tombstonesStay ? waiting : undefined,
    };
    await engine.commit({ state: [{ key, value: encodeValue(compacted) }], reserve: "progress" });
  };
}

interface Pass {
  readonly latest: LatestOffsets;
  readonly from: number;
  readonly to: number;
  readonly tombstonesGoBelow: number;
}

/** Resolves to nothing if the topic stopped being compacted meanwhile. */
async function thinOut(
  context: Context,
  topic: Topic,
  id: PartitionId,
  pass: Pass,
  turns: Turns,
): Promise<{ tombstonesStay: boolean } | undefined> {
  let { tombstonesGoBelow } = pass;
  let tombstonesStay = false;
  const stays = (record: RecordCursor): boolean => {
    if (pass.latest.supersedes(record)) return false;
    const isTombstone = record.valueLength < 0 && record.keyLength >= 0;
    if (isTombstone && record.offset < tombstonesGoBelow) return false;
    tombstonesStay ||= isTombstone;
    return true;
  };
  const rewriter = new Rewriter(context, id, topic.settings.indexing);
  for await (const batch of batchesOf(context, id, pass.from, pass.to, turns)) {
    if (!context.catalog.getById(topic.id)?.settings.compacts) return undefined;
    const kept = await survivorsOf(batch, stays);
    // Fewer records may yet compress worse, and segments may have been made smaller. What this
    // batch then keeps, a tombstone must go on deleting.
    if (kept && kept !== batch && kept.length > context.engine.maxBatchBytes) tombstonesGoBelow = 0;
    await rewriter.decide(batch, kept);
  }
  await rewriter.finish();
  return { tombstonesStay };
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
    // Only a compressed batch is unchecked so far. Many readers get none of one that breaks halfway.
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
