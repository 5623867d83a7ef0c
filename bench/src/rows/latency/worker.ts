// Sends at a fixed rate through the SDK, and receives: what java/Paced.java is for the peers.

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { type Client, connect } from "@varve/client";
import { serve } from "../../harness/worker.ts";
import { Receipts } from "../../load/receipts.ts";

const METRONOME = new URL("./metronome.js", import.meta.url);

/** Times are from when a message was meant to be sent, so a stalled sender hides nothing. */
export interface Paced {
  readonly acknowledged: number;
  readonly received: number;
  readonly p50Ms: number;
  readonly p99Ms: number;
}

let client: Client;
let topic: string;
let handle: (value: Buffer | null) => void;

async function follow(): Promise<void> {
  for await (const batch of client.read(topic, { follow: true }))
    for (const { value } of batch) handle(value);
}

async function pace(messages: number, rate: number): Promise<Paced> {
  const receipts = new Receipts(messages);
  const latencies = new Float64Array(messages);
  const gapMs = 1000 / rate;
  const metronome = new Worker(METRONOME);
  await once(metronome, "message");
  const start = performance.now();
  handle = (value) => {
    const number = receipts.note(value);
    latencies[number] = performance.now() - (start + number * gapMs);
  };
  let acknowledged = 0;
  const acknowledge = (): number => acknowledged++;
  let last: Promise<unknown> | undefined;
  let sent = 0;
  metronome.on("message", () => {
    const due = Math.min(messages, Math.floor((performance.now() - start) / gapMs) + 1);
    while (sent < due) last = client.send(topic, receipts.payload(sent++)).then(acknowledge);
  });
  await receipts.settled();
  await Promise.all([last, metronome.terminate()]);
  latencies.sort();
  const rank = (share: number): number => latencies[Math.ceil(share * messages) - 1] ?? NaN;
  return { acknowledged, received: receipts.count, p50Ms: rank(0.5), p99Ms: rank(0.99) };
}

const methods = {
  /** Connects, and passes one message through. */
  async prepare(port: number, name: string): Promise<void> {
    [client, topic] = [await connect(`127.0.0.1:${port}`), name];
    // A failure ends the process, and so the row.
    void follow();
    await pace(1, 1);
  },

  async run(messages: number, rate: number): Promise<Paced> {
    const paced = await pace(messages, rate);
    await client.close();
    return paced;
  },
};

export type PacedMethods = typeof methods;
serve(methods);
