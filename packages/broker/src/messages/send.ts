import { BatchBuilder, partitionForKey } from "@varve/protocol/records";
import type { Context } from "../context.ts";
import { ENTRY_OVERHEAD_BYTES } from "../engine/limits.ts";
import { BrokerError } from "../errors.ts";
import type { MessageId, OutgoingMessage, Topic } from "../types.ts";
import { asBrokerError, batchTooLarge } from "./errors.ts";
import { produce } from "./produce.ts";

const BATCH_BYTES = 1024 * 1024;

interface Draft {
  readonly partition: number;
  readonly builder: BatchBuilder;
  /** Its messages' places in the call. */
  readonly indexes: number[];
}

/** One commit, so all or none. `turn` picks the partition of those without a key. */
export async function send(
  context: Context,
  topic: Topic,
  messages: readonly OutgoingMessage[],
  turn: number,
): Promise<MessageId[]> {
  let drafts: Draft[];
  try {
    drafts = draft(context, topic, messages, turn);
  } catch (error) {
    throw asBrokerError(error);
  }
  const bytes = drafts.reduce(
    (sum, { builder }) => sum + builder.sizeBytes + ENTRY_OVERHEAD_BYTES,
    0,
  );
  if (bytes > context.engine.maxCommitBytes) {
    const message = `The messages take ${bytes} bytes, and one send holds ${context.engine.maxCommitBytes}. Split them into several sends.`;
    throw new BrokerError("BROKER_TOO_LARGE", message);
  }
  const outcomes = await produce(
    context,
    drafts.map(({ partition, builder }) => ({
      topic: topic.name,
      partition,
      bytes: builder.finish(),
    })),
  );
  const ids: MessageId[] = [];
  for (const [at, outcome] of outcomes.entries()) {
    if (outcome.error) throw outcome.error;
    const { partition, indexes } = drafts[at] as Draft;
    for (const [delta, index] of indexes.entries()) {
      ids[index] = { topicId: topic.id, partition, offset: outcome.baseOffset + delta };
    }
  }
  return ids;
}

function draft(
  { catalog, settings }: Context,
  topic: Topic,
  messages: readonly OutgoingMessage[],
  turn: number,
): Draft[] {
  const { maxBatchBytes, compacts } = topic.settings;
  const timestamp = Math.floor(settings.clock.now());
  const drafts: Draft[] = [];
  const open = new Map<number, Draft>();
  for (const [index, message] of messages.entries()) {
    const key = message.key ?? undefined;
    if (compacts && key === undefined) {
      throw new BrokerError(
        "BROKER_INVALID_BATCH",
        `Topic ${topic.name} is compacted, and message ${index} has no key. Give it one.`,
      );
    }
    const partition =
      message.partition ??
      (key === undefined ? turn % topic.partitions : partitionForKey(key, topic.partitions));
    let current = open.get(partition);
    if (!current?.builder.append(message, Math.min(BATCH_BYTES, maxBatchBytes))) {
      catalog.requirePartition(topic.name, partition);
      current = { partition, builder: new BatchBuilder({ timestamp }), indexes: [] };
      current.builder.append(message, Infinity);
      if (current.builder.sizeBytes > maxBatchBytes)
        throw batchTooLarge(topic.name, current.builder.sizeBytes, maxBatchBytes);
      open.set(partition, current);
      drafts.push(current);
    }
    current.indexes.push(index);
  }
  return drafts;
}
