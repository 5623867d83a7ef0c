import { committedOnly } from "@varve/protocol/records";
import type { Context } from "../context.ts";
import { BrokerError } from "../errors.ts";
import type { Message, ReadOptions, Topic } from "../types.ts";
import { Turns } from "../waiting.ts";
import { endOfBatch, messagesIn } from "./batches.ts";
import { fetch } from "./fetch.ts";

const READ_BYTES = 1024 * 1024;

/** Both ends are fixed by the call, not by the first step of the iteration. */
export function read(
  context: Context,
  name: string,
  options: ReadOptions,
): AsyncIterableIterator<Message> {
  const { partition = 0, from = "earliest", follow = false, signal } = options;
  const topic = context.catalog.requirePartition(name, partition);
  const { start, end } = context.stability.offsets({ topicId: topic.id, partition });
  const first = from === "earliest" ? start : from === "latest" ? end : from;
  return messages(context, topic, partition, { first, end: follow ? Infinity : end, signal });
}

async function* messages(
  context: Context,
  topic: Topic,
  partition: number,
  { first, end, signal }: { first: number; end: number; signal: AbortSignal | undefined },
): AsyncGenerator<Message, void> {
  const follow = end === Infinity;
  const turns = new Turns();
  let offset = first;
  // Even with nothing to read, one fetch is made: it says whether the offset is in range.
  do {
    if (signal?.aborted || (follow && context.closed.aborted)) return;
    context.closed.throwIfAborted();
    for (const batch of await nextBatches(context, topic, partition, offset, follow, signal)) {
      if (offset >= end) return;
      for await (const message of messagesIn(topic, partition, batch, offset, turns)) {
        if (signal?.aborted) return;
        yield message;
      }
      offset = endOfBatch(batch);
      await turns.step(batch.length);
    }
  } while (offset < end);
}

async function nextBatches(
  context: Context,
  topic: Topic,
  partition: number,
  offset: number,
  wait: boolean,
  signal: AbortSignal | undefined,
): Promise<Buffer[]> {
  const partitions = [{ topic: topic.name, partition, offset, maxBytes: READ_BYTES }];
  using result = await fetch(context, {
    partitions,
    maxBytes: READ_BYTES,
    isolation: "committed",
    maxWaitMs: wait ? Infinity : 0,
    signal,
  });
  if (!context.catalog.getById(topic.id)) {
    throw new BrokerError(
      "BROKER_UNKNOWN_TOPIC",
      `Topic ${topic.name} was deleted while it was read. Read another.`,
    );
  }
  const [fetched] = result.partitions;
  if (fetched?.error && !(wait && context.closed.aborted)) throw fetched.error;
  return committedOnly(fetched?.batches ?? [], fetched?.aborted ?? []).map((batch) =>
    Buffer.from(batch),
  );
}
