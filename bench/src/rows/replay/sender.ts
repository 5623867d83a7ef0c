// A steady sender, in a process of its own so that the replay's client cannot delay it.

import { serve } from "../../harness/worker.ts";
import { VALUE_BYTES } from "../../load/batches.ts";
import { Generator } from "../../load/generator.ts";
import { readBack } from "../../load/read-back.ts";
import type { Topic } from "../../load/topic.ts";

const SHAPE = { connections: 1, requestsInFlight: 64, batchesPerRequest: 1, messagesPerBatch: 1 };
/** A timer may be a millisecond late, which is more than a send takes. Waiting on this is not. */
const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));

let opened: { topic: Topic; generator: Generator } | undefined;
let running: Promise<number[]> | undefined;
let stopping = false;

/** Messages that fall due during a send go together after it, and their wait counts. */
async function sendSteadily(generator: Generator, perSecond: number): Promise<number[]> {
  const latencies: number[] = [];
  const start = performance.now();
  const dueAt = (message: number): number => start + (1000 * message) / perSecond;
  for (stopping = false; !stopping;) {
    Atomics.wait(NEVER_SET, 0, 0, dueAt(latencies.length) - performance.now());
    let due = 1;
    while (dueAt(latencies.length + due) <= performance.now()) due++;
    await generator.send(due * VALUE_BYTES);
    for (const now = performance.now(); due > 0; due--)
      latencies.push(now - dueAt(latencies.length));
  }
  return latencies;
}

function requireOpened(): NonNullable<typeof opened> {
  if (!opened) throw new Error("The sender has no topic. Call open first.");
  return opened;
}

const methods = {
  async open(topic: Topic, warmUpMessages: number): Promise<void> {
    opened = { topic, generator: await Generator.open(topic, SHAPE) };
    for (let sent = 0; sent < warmUpMessages; sent++) await opened.generator.send(VALUE_BYTES);
  },
  start(perSecond: number): Promise<void> {
    running = sendSteadily(requireOpened().generator, perSecond);
    return Promise.resolve();
  },
  /** Resolves to the p99 since `start`, in ms from when a message was due. */
  async stop(): Promise<number> {
    stopping = true;
    const latencies = Float64Array.from((await running) ?? []).sort();
    return latencies[Math.ceil(0.99 * latencies.length) - 1] ?? Number.NaN;
  },
  check: (): Promise<void> => readBack(requireOpened().topic, requireOpened().generator),
};

export type SenderMethods = typeof methods;
serve(methods);
