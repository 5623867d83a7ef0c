import {
  decodeBatch,
  type DecodedRecord,
  ProtocolError,
  readBatchHeader,
} from "@varve/protocol/records";
import type { Engine, PartitionId } from "../engine/engine.ts";
import { BrokerError } from "../errors.ts";
import type { Message, Topic } from "../types.ts";

/** The offset after the last one that the batch spans. */
export function endOfBatch(batch: Uint8Array): number {
  const { baseOffset, offsetCount } = readBatchHeader(batch);
  return baseOffset + offsetCount;
}

/** Copies of the visible batches from the one that holds `offset`: at least one, if there is any. */
export async function copyBatches(
  engine: Engine,
  id: PartitionId,
  offset: number,
  maxBytes: number,
): Promise<Buffer[]> {
  using lease = await engine.read(id, {
    offset,
    endOffset: engine.offsets(id).end,
    maxBytes,
    atLeastOne: true,
  });
  return lease.batches.map((batch) => Buffer.from(batch));
}

/** The messages are views of `batch`, or of what it inflates to. */
export async function messagesIn(
  topic: Topic,
  partition: number,
  batch: Buffer,
): Promise<Message[]> {
  try {
    const records = await decodeBatch(batch, { verifyCrc: false });
    return records.map((record) => messageOf(topic, partition, record));
  } catch (cause) {
    if (!(cause instanceof ProtocolError)) throw cause;
    const message =
      `A batch in partition ${partition} of ${topic.name} cannot be read. ${cause.message} ` +
      `To pass over it, read from offset ${endOfBatch(batch)}.`;
    throw new BrokerError("BROKER_INVALID_BATCH", message, { cause });
  }
}

export function messageOf(topic: Topic, partition: number, record: DecodedRecord): Message {
  const { offset, timestamp, key, value, headers } = record;
  return {
    topic: topic.name,
    topicId: topic.id,
    partition,
    offset,
    timestamp,
    key,
    value,
    headers,
  };
}
