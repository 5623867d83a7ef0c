// The batches that end a Kafka transaction in a partition, and what they hide from a reader.

import { getInt16, setInt16 } from "../bytes.ts";
import { encodeBatch } from "./builder.ts";
import { RecordCursor } from "./cursor.ts";
import { AT, CONTROL, readBatchHeader, sealBatch, TRANSACTIONAL } from "./header.ts";
import { emptyBatch } from "./rewrite.ts";

const ABORT = 0;
const COMMIT = 1;
/** A version and the coordinator's epoch, both 0. */
const MARKER_VALUE = Buffer.alloc(6);

export interface Marker {
  readonly producerId: number;
  readonly epoch: number;
  readonly commit: boolean;
  readonly timestamp: number;
}

/** It covers that producer's transactional batches from `firstOffset` to its next abort marker. */
export interface AbortedTransaction {
  readonly producerId: number;
  readonly firstOffset: number;
}

/** A control batch, which takes one offset. */
export function markerBatch({ producerId: id, epoch, commit, timestamp }: Marker): Buffer {
  const key = Buffer.of(0, 0, 0, commit ? COMMIT : ABORT);
  const producer = { id, epoch, baseSequence: -1 };
  const batch = encodeBatch([{ key, value: MARKER_VALUE }], { timestamp, producer });
  setInt16(batch, AT.attributes, TRANSACTIONAL | CONTROL);
  sealBatch(batch);
  return batch;
}

/** What a marker says. Nothing, for a batch of messages. */
export function markerIn(batch: Uint8Array): "commit" | "abort" | undefined {
  if ((getInt16(batch, AT.attributes) & CONTROL) === 0) return undefined;
  const cursor = new RecordCursor(batch);
  const type = cursor.next() ? getInt16(cursor.bytes, cursor.keyStart + 2) : COMMIT;
  return type === ABORT ? "abort" : "commit";
}

/**
 * A partition's batches, with an empty one in the place of each marker and each aborted batch.
 * The others are the same memory. `aborted` is in order of first offsets, as a fetch gives it.
 */
export function committedOnly(
  batches: readonly Buffer[],
  aborted: readonly AbortedTransaction[],
): Buffer[] {
  const aborting = new Set<number>();
  let next = 0;
  return batches.map((batch) => {
    if ((getInt16(batch, AT.attributes) & TRANSACTIONAL) === 0) return batch;
    const { baseOffset, offsetCount, producerId, control } = readBatchHeader(batch);
    for (let one = aborted[next]; one && one.firstOffset <= baseOffset; one = aborted[++next])
      aborting.add(one.producerId);
    if (!control && !aborting.has(producerId)) return batch;
    if (markerIn(batch) === "abort") aborting.delete(producerId);
    return emptyBatch(baseOffset, offsetCount);
  });
}
