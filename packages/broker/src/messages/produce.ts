import { checkBatch } from "@varve/protocol/records";
import type { Context } from "../context.ts";
import type { BatchWrite } from "../engine/engine.ts";
import { inCommits } from "../engine/limits.ts";
import { BrokerError, invalidArgument } from "../errors.ts";
import type { ProduceBatch, ProduceOutcome } from "../types.ts";
import { asBrokerError, batchTooLarge } from "./errors.ts";

/** A batch that is fit to store, and its place in the request. */
interface Accepted extends BatchWrite {
  readonly index: number;
}

export async function produce(
  context: Context,
  batches: readonly ProduceBatch[],
): Promise<ProduceOutcome[]> {
  const { engine, arrivals } = context;
  const outcomes: ProduceOutcome[] = [];
  const accepted: Accepted[] = [];
  for (const [index, batch] of batches.entries()) {
    try {
      accepted.push(accept(context, batch, index));
    } catch (error) {
      outcomes[index] = { error: asBrokerError(error) };
    }
  }

  const fail = (writes: readonly Accepted[], cause: unknown): void => {
    const outcome = { error: asBrokerError(cause) };
    for (const { index } of writes) outcomes[index] = outcome;
  };
  const succeed = (writes: readonly Accepted[], baseOffsets: readonly number[]): void => {
    for (const [at, write] of writes.entries()) {
      outcomes[write.index] = {
        baseOffset: baseOffsets[at] ?? -1,
        startOffset: engine.offsets(write).start,
      };
      arrivals.arrived(write, write.batch.bytes.length);
    }
  };

  const commits: Promise<void>[] = [];
  let submitted = 0;
  try {
    for (const writes of inCommits(
      accepted,
      ({ batch }) => batch.bytes.length,
      engine.maxCommitBytes,
    )) {
      commits.push(
        engine.commit({ batches: writes }).then(
          ({ baseOffsets }) => succeed(writes, baseOffsets),
          (error: unknown) => fail(writes, error),
        ),
      );
      submitted += writes.length;
    }
  } catch (error) {
    // The rest too: a batch must not overtake one that was refused.
    fail(accepted.slice(submitted), error);
  }
  for (const commit of commits) await commit;
  return outcomes;
}

function accept(
  { catalog }: Context,
  { topic: name, partition, bytes }: ProduceBatch,
  index: number,
): Accepted {
  const { id: topicId, settings } = catalog.requirePartition(name, partition);
  if (!(bytes instanceof Uint8Array))
    throw invalidArgument("A batch", typeof bytes, "a Uint8Array");
  if (bytes.length > settings.maxBatchBytes)
    throw batchTooLarge(name, bytes.length, settings.maxBatchBytes);
  const batch = checkBatch(bytes);
  if (batch.transactional) {
    throw new BrokerError(
      "BROKER_INVALID_BATCH",
      "The batch belongs to a Kafka transaction, and none is open. Send it without one.",
    );
  }
  if (settings.compacts && (batch.keyedCount ?? batch.recordCount) < batch.recordCount) {
    throw new BrokerError(
      "BROKER_INVALID_BATCH",
      `Topic ${name} is compacted, and a message has no key. Give each one a key.`,
    );
  }
  return { topicId, partition, batch, indexing: settings.indexing, index };
}
