import { asBuffer, setInt32, setInt64 } from "../bytes.ts";
import { ProtocolError } from "../errors.ts";
import { deflate, type InflateOptions } from "./compression/codecs.ts";
import { RecordCursor } from "./cursor.ts";
import {
  AT,
  BATCH_HEADER_BYTES,
  type Compression,
  MAGIC,
  readBatchHeader,
  sealBatch,
  verifyBatch,
  writeBaseOffset,
  writeCompression,
} from "./header.ts";

/** A compressed copy of an uncompressed batch. */
export async function compressBatch(bytes: Uint8Array, compression: Compression): Promise<Buffer> {
  const batch = asBuffer(bytes);
  const header = readBatchHeader(batch);
  if (header.compression !== "none") {
    throw new ProtocolError(
      "PROTOCOL_INVALID_ARGUMENT",
      `The batch is compressed with ${header.compression} already. Pass an uncompressed one.`,
    );
  }
  const compressed = await withRecords(batch, [batch.subarray(BATCH_HEADER_BYTES)], compression);
  sealBatch(compressed);
  return compressed;
}

/**
 * The batch with only the records that `keep` accepts. They keep their offsets, timestamps and
 * compression, and the batch spans the same offsets as before, so a reader steps over the gaps.
 * Returns the same memory if all are kept, and undefined if none is.
 */
export async function filterBatch(
  bytes: Uint8Array,
  keep: (record: RecordCursor) => boolean,
  options?: InflateOptions,
): Promise<Buffer | undefined> {
  // A new checksum over damaged bytes would hide the damage for good.
  verifyBatch(bytes);
  const cursor = await RecordCursor.open(bytes, options);
  const kept: Buffer[] = [];
  let maxTimestamp = -Infinity;
  while (cursor.next()) {
    if (!keep(cursor)) continue;
    kept.push(cursor.bytes.subarray(cursor.recordStart, cursor.recordEnd));
    maxTimestamp = Math.max(maxTimestamp, cursor.timestamp);
  }
  if (kept.length === 0) return undefined;
  if (kept.length === cursor.header.recordCount) return asBuffer(bytes);

  const filtered = await withRecords(bytes, kept, cursor.header.compression);
  setInt32(filtered, AT.recordCount, kept.length);
  setInt64(filtered, AT.maxTimestamp, maxTimestamp);
  sealBatch(filtered);
  return filtered;
}

/** A batch without records. It keeps the place of offsets that are gone, so that readers step on. */
export function emptyBatch(baseOffset: number, offsetCount: number): Buffer {
  const batch = Buffer.alloc(BATCH_HEADER_BYTES);
  writeBaseOffset(batch, baseOffset);
  batch[AT.magic] = MAGIC;
  setInt32(batch, AT.lastOffsetDelta, offsetCount - 1);
  // −1 in each field: no timestamps, no producer, no sequence.
  batch.fill(0xff, AT.baseTimestamp, AT.recordCount);
  sealBatch(batch);
  return batch;
}

/** A copy of the batch's header before other records, not yet sealed. */
async function withRecords(
  batch: Uint8Array,
  records: Buffer[],
  compression: Compression,
): Promise<Buffer> {
  const body =
    compression === "none" ? records : [await deflate(compression, Buffer.concat(records))];
  const rewritten = Buffer.concat([batch.subarray(0, BATCH_HEADER_BYTES), ...body]);
  writeCompression(rewritten, compression);
  return rewritten;
}
