// `varve consume` through a subscription: what was written out is acknowledged, and nothing else.

import { setTimeout as sleep } from "node:timers/promises";
import type { Client, ConsumeOptions, Consumer, Delivery } from "@varve/client";

const BATCH_SIZE = 500;
const POLL_MS = 50;
const SIGNALS = ["SIGINT", "SIGTERM"] as const;

export interface Subscribing {
  readonly options: ConsumeOptions;
  readonly count: number | undefined;
  readonly toEnd: boolean;
  /** Resolves to false if the reader has gone. */
  readonly write: (messages: readonly Delivery[]) => Promise<boolean>;
}

export async function subscribe(client: Client, topic: string, how: Subscribing): Promise<void> {
  let wanted = how.count ?? Infinity;
  let failure: { readonly error: unknown } | undefined;
  // A reader such as `less` may take as long as it likes.
  const options = { ...how.options, batchSize: Math.min(wanted, BATCH_SIZE), deadline: "30d" };

  const consumer = client.consumeBatches(topic, options, async (messages) => {
    const shown = messages.slice(0, wanted);
    const written = await how.write(shown).catch((error: unknown) => {
      failure = { error };
      return false;
    });
    wanted -= shown.length;
    if (!written || wanted === 0) stop();
    for (const message of messages.slice(written ? shown.length : 0)) void message.release();
  });
  // Dying by the signal would count an attempt against every message that is leased.
  const stop = (): void => void consumer.close({ drain: "1s" });
  for (const signal of SIGNALS) process.once(signal, stop);

  try {
    await Promise.all([consumer.closed, how.toEnd && stopAtEnd(client, topic, consumer)]);
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
  if (failure) throw failure.error;
}

/** It does not wait for retries that are not due, nor for the messages behind them. */
async function stopAtEnd(client: Client, topic: string, consumer: Consumer): Promise<void> {
  let open = true;
  const closed = consumer.closed.catch(() => {}).then(() => (open = false));
  try {
    const group = await consumer.ready();
    const { partitions: atFirst } = await client.groups.describe(topic, group);
    while (open) {
      const { partitions, paused } = await client.groups.describe(topic, group);
      const isDone = partitions.every(
        ({ partition, offset, lag, pending, retrying, blocked, stalled }) =>
          offset >= (atFirst[partition]?.end ?? 0) ||
          (stalled ? pending : lag) <= retrying + blocked,
      );
      if (isDone || paused) return await consumer.close();
      await Promise.race([sleep(POLL_MS), closed]);
    }
  } catch (error) {
    // A subscription without a group goes when its consumer stops, as it does at --count.
    await Promise.race([sleep(POLL_MS), closed]);
    if (open) throw error;
  }
}
