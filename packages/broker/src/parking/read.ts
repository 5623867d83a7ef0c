import { type DecodedRecord, RecordCursor } from "@varve/protocol/records";
import type { Engine, PartitionId } from "../engine/engine.ts";
import { endOfBatch } from "../messages/batches.ts";

const READ_BYTES = 1024 * 1024;

/** The parked messages at `count` offsets in a row, but for those that are gone. They are copies. */
export async function readParked(
  engine: Engine,
  id: PartitionId,
  first: number,
  count: number,
): Promise<DecodedRecord[]> {
  const records: DecodedRecord[] = [];
  const endOffset = first + count;
  for (let offset = first; offset < endOffset;) {
    using lease = await engine.read(id, {
      offset,
      endOffset,
      maxBytes: READ_BYTES,
      atLeastOne: true,
    });
    const last = lease.batches.at(-1);
    if (!last) break;
    for (const batch of lease.batches) {
      for (const cursor = new RecordCursor(Buffer.from(batch)); cursor.next();)
        records.push(cursor.record());
    }
    offset = endOfBatch(last);
  }
  return records;
}
