import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@varve/client";
import type { Trial } from "./trial.ts";

const BATCHED_PARTITIONS = 16;
/** Senders that each wait, and handlers. */
const AT_ONCE = 64;
const PACE_PER_SECOND = 1000;
/** After this long with no delivery, those that are missing count as lost. */
const SILENCE_MS_MAX = 15_000;

interface Workload {
  /** Its part of all that may be written. */
  readonly share: number;
  readonly partitions: number;
  /** When it resolves, the ledger has been given all that came back. */
  run(trial: Trial, client: Client): Promise<void>;
}

export const WORKLOADS: readonly Workload[] = [
  { share: 0.6, partitions: BATCHED_PARTITIONS, run: batchesAndRead },
  { share: 0.15, partitions: 1, run: singleSends },
  { share: 0.15, partitions: 1, run: workQueue },
  { share: 0.1, partitions: 1, run: latency },
];

async function batchesAndRead(trial: Trial, client: Client): Promise<void> {
  await trial.time("Batched produce", () => sendOpenly(trial, client, () => client.ready()));
  await trial.time("Read", () => readBack(trial, client));
}

async function singleSends(trial: Trial, client: Client): Promise<void> {
  // One client would gather their messages into batches.
  const senders: Client[] = [];
  while (senders.length < AT_ONCE) senders.push(await trial.connect());
  await trial.time("Single sends", () =>
    Promise.all(
      senders.map(async (sender) => {
        while (trial.sending) {
          const start = performance.now();
          await trial.send(sender);
          trial.noteLatency(start);
        }
      }),
    ),
  );
  await readBack(trial, client);
}

async function workQueue(trial: Trial, client: Client): Promise<void> {
  const finish = await startHandlers(trial, () => {});
  const sendInTurn = async (): Promise<void> => {
    while (trial.sending) await trial.send(client);
  };
  await trial.time("Work queue", () =>
    Promise.all(Array.from({ length: AT_ONCE }, sendInTurn)).then(finish),
  );
}

async function latency(trial: Trial, client: Client): Promise<void> {
  const sentAt: number[] = [];
  const finish = await startHandlers(trial, (number) => trial.noteLatency(sentAt[number] ?? 0));
  await trial.time("Latency", async () => {
    const start = performance.now();
    await sendOpenly(trial, client, async () => {
      const earlyMs = start + (1000 * sentAt.length) / PACE_PER_SECOND - performance.now();
      if (earlyMs > 0) await sleep(earlyMs);
      // Before the wait for room, which is part of what a sender would suffer.
      sentAt.push(performance.now());
      await client.ready();
    });
    await finish();
  });
}

/** Sends whenever `turn` resolves, without waiting for acknowledgements until the end. */
async function sendOpenly(trial: Trial, client: Client, turn: () => Promise<void>): Promise<void> {
  const failures: unknown[] = [];
  const fail = (error: unknown): void => void failures.push(error);
  while (trial.sending && failures.length === 0) {
    await turn();
    trial.send(client).catch(fail);
  }
  await client.flush();
  if (failures.length > 0) throw failures[0];
}

async function readBack({ topic, ledger, signal }: Trial, client: Client): Promise<void> {
  for await (const batch of client.read(topic, { signal })) {
    for (const message of batch) ledger.receive(message);
  }
}

/** Resolves to a function that waits until all that was sent is handled, and acknowledged. */
async function startHandlers(
  trial: Trial,
  onMessage: (number: number) => void,
): Promise<() => Promise<void>> {
  const { topic, ledger, signal } = trial;
  let heardAt = performance.now();
  const client = await trial.connect();
  const consumer = client.consume(topic, { group: "workers", concurrency: AT_ONCE }, (message) => {
    heardAt = performance.now();
    onMessage(ledger.receive(message));
  });
  await consumer.ready();
  return async () => {
    heardAt = performance.now();
    while (ledger.received < ledger.sent && performance.now() - heardAt < SILENCE_MS_MAX)
      await sleep(1, undefined, { signal });
    await consumer.close();
  };
}
