import { checkBatch, readBatchHeader } from "@varve/protocol/records";
import { wrongData } from "../harness/errors.ts";
import type { BatchTemplate } from "./batches.ts";
import { Connection } from "./connection.ts";
import type { Acknowledged } from "./generator.ts";
import { type Fetched, fetchFrom, type Topic } from "./topic.ts";

type Read = (offset: number) => Promise<Fetched>;

export interface Sent {
  readonly template: BatchTemplate;
  readonly acknowledged: readonly (readonly Acknowledged[])[];
}

/** Throws unless the topic holds exactly what the generator sent. */
export async function readBack(topic: Topic, sent: Sent): Promise<void> {
  using connection = await Connection.open(topic.port);
  for (const [partition, acknowledged] of sent.acknowledged.entries()) {
    const read: Read = (offset) => fetchFrom(connection, topic.name, partition, offset);
    await checkPartition(read, sent.template, byOffset(acknowledged));
  }
}

export function byOffset(acknowledged: readonly Acknowledged[]): Acknowledged[] {
  return acknowledged.toSorted((a, b) => a.baseOffset - b.baseOffset);
}

/** Throws unless every batch is there once, in order, at the offset it was given, byte for byte. */
export async function checkPartition(
  read: Read,
  template: BatchTemplate,
  acknowledged: readonly Acknowledged[],
): Promise<void> {
  let found = 0;
  for await (const { batch, offset } of batchesOf(read)) {
    const expected = acknowledged[found++];
    if (expected === undefined) throw wrongData(`the batch at offset ${offset} was never sent`);
    if (expected.baseOffset !== offset || !template.matches(batch, expected.serial)) {
      throw wrongData(`the batch at offset ${offset} is not the one acknowledged there`);
    }
  }
  if (found < acknowledged.length) {
    throw wrongData(
      `${found} of a partition's ${acknowledged.length} acknowledged batches came back`,
    );
  }
}

/** For messages that another program made up: throws unless that many are there, in sound batches. */
export async function readBackCount(topic: Topic, messages: number): Promise<void> {
  using connection = await Connection.open(topic.port);
  let found = 0;
  for (let partition = 0; partition < topic.partitions; partition++) {
    const read: Read = (offset) => fetchFrom(connection, topic.name, partition, offset);
    for await (const { batch } of batchesOf(read)) found += checkBatch(batch).recordCount;
  }
  if (found !== messages) throw wrongData(`${found} of ${messages} messages came back`);
}

async function* batchesOf(read: Read): AsyncGenerator<{ batch: Buffer; offset: number }> {
  for (let offset = 0; ;) {
    const { batches, end } = await read(offset);
    if (batches.length === 0 && offset === end) return;
    if (batches.length === 0) throw wrongData(`nothing came back at offset ${offset} of ${end}`);
    for (const batch of batches) {
      const { baseOffset, offsetCount } = readBatchHeader(batch);
      if (baseOffset !== offset)
        throw wrongData(`offset ${baseOffset} came back in place of ${offset}`);
      yield { batch, offset };
      offset += offsetCount;
    }
  }
}
