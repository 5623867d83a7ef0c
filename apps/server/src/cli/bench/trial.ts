import { type Client, connect } from "@varve/client";
import { Ledger } from "./ledger.ts";
import type { TemporaryBroker } from "./temporary-broker.ts";

/** A key, a batch's header and the indexes' entries, at the most. */
const OVERHEAD_BYTES = 200;
/** Bounds the memory for checking them, and for their latencies. */
const MESSAGES_MAX = 10_000_000;

export interface Plan {
  readonly broker: TemporaryBroker;
  readonly address: string;
  readonly signal: AbortSignal;
  readonly valueBytes: number;
  /** Sending ends at whichever of these comes first. */
  readonly durationMs: number;
  readonly limitBytes: number;
}

export interface Result {
  readonly workload: string;
  readonly messages: number;
  readonly seconds: number;
  readonly messagesPerSecond: number;
  /** Of values alone. */
  readonly bytesPerSecond: number;
  readonly latencyMs: { readonly p50: number; readonly p99: number } | null;
  /** In cores: 1 is one core, kept busy. */
  readonly cpu: { readonly broker: number; readonly clients: number };
}

let topics = 0;

/** One run of one workload: its topic, its messages, its clients and its clock. */
export class Trial implements AsyncDisposable {
  readonly topic = `bench-${topics++}`;
  readonly ledger: Ledger;
  readonly signal: AbortSignal;
  readonly results: Result[] = [];
  readonly #plan: Plan;
  readonly #clients: Client[] = [];
  #latenciesMs: number[] = [];
  #deadline = 0;

  constructor(plan: Plan) {
    const { valueBytes, limitBytes } = plan;
    const fitting = Math.floor(limitBytes / (valueBytes + OVERHEAD_BYTES));
    this.ledger = new Ledger(valueBytes, Math.min(Math.max(fitting, 1), MESSAGES_MAX));
    this.signal = plan.signal;
    this.#plan = plan;
  }

  /** Whether to send another message. The first always goes, so that there is a figure. */
  get sending(): boolean {
    const inTime = this.ledger.sent === 0 || performance.now() < this.#deadline;
    return inTime && !this.ledger.full && !this.signal.aborted;
  }

  async connect(): Promise<Client> {
    const client = await connect(this.#plan.address, { clientId: "varve-bench", timeout: "15s" });
    this.#clients.push(client);
    return client;
  }

  send(client: Client): Promise<unknown> {
    const { key, value } = this.ledger.next();
    return client.send(this.topic, value, { key });
  }

  noteLatency(since: number): void {
    this.#latenciesMs.push(performance.now() - since);
  }

  /** Adds a result for `work`, which handles each of the ledger's messages once. */
  async time(workload: string, work: () => Promise<unknown>): Promise<void> {
    const { broker, durationMs, valueBytes } = this.#plan;
    const before = { broker: await broker.cpuUsage(), clients: process.cpuUsage() };
    const start = performance.now();
    this.#deadline = start + durationMs;
    this.#latenciesMs = [];
    await work();
    const seconds = (performance.now() - start) / 1000;
    const after = { clients: process.cpuUsage(), broker: await broker.cpuUsage() };
    this.signal.throwIfAborted();
    const cores = (of: keyof typeof before): number =>
      (after[of].user + after[of].system - before[of].user - before[of].system) / 1e6 / seconds;
    const messages = this.ledger.sent;
    this.results.push({
      workload,
      messages,
      seconds,
      messagesPerSecond: messages / seconds,
      bytesPerSecond: (messages * valueBytes) / seconds,
      latencyMs: percentiles(this.#latenciesMs),
      cpu: { broker: cores("broker"), clients: cores("clients") },
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#clients.map((client) => client.close()));
  }
}

function percentiles(samples: readonly number[]): Result["latencyMs"] {
  const sorted = Float64Array.from(samples).sort();
  const [p50, p99] = [0.5, 0.99].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  return p50 === undefined || p99 === undefined ? null : { p50, p99 };
}
