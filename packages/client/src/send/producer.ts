import { setMaxListeners } from "node:events";
import { type Address, checkTopicName } from "../arguments.ts";
import { ClientError, isRetriable } from "../errors.ts";
import type { Cluster } from "../network/cluster.ts";
import type { Connection } from "../network/connection.ts";
import type { Pool } from "../network/pool.ts";
import { leaderless } from "../network/refusals.ts";
import { backOff } from "../network/retry.ts";
import type { Settings } from "../settings.ts";
import type { Payload, Receipt, SendOptions } from "../types.ts";
import { Backlog } from "./backlog.ts";
import type { Batch } from "./batch.ts";
import type { Lane } from "./lane.ts";
import { Outbox } from "./outbox.ts";
import { outgoing } from "./record.ts";
import { ProduceRequest } from "./request.ts";
import type { Verdict } from "./verdict.ts";

/** One timer counts off the deadline in this many ticks, so no message needs a timer of its own. */
const TICKS_PER_TIMEOUT = 20;

/** Moves messages from the outboxes to the brokers. */
export class Producer {
  readonly backlog: Backlog;
  readonly #settings: Settings;
  readonly #cluster: Cluster;
  readonly #pool: Pool;
  readonly #outboxes = new Map<string, Outbox>();
  readonly #routing = new Set<Outbox>();
  /** Lanes to look at in the next turn of the event loop, when this turn's sends have gathered. */
  readonly #due = new Set<Lane>();
  readonly #stopping = new AbortController();
  #turn: NodeJS.Immediate | undefined;
  #clock: NodeJS.Timeout | undefined;
  #tick = 0;

  constructor(settings: Settings, cluster: Cluster, pool: Pool) {
    this.backlog = new Backlog(settings);
    this.#settings = settings;
    this.#cluster = cluster;
    this.#pool = pool;
    setMaxListeners(0, this.#stopping.signal);
  }

  send(topic: string, value: Payload, options: SendOptions): Promise<Receipt> {
    return new Promise((resolve, reject) => {
      const record = outgoing(value, options);
      const outbox = this.#outboxes.get(topic) ?? this.#openOutbox(topic);
      const send = this.backlog.admit(record.sizeBytes, resolve, reject);
      const lane = outbox.add(record, send, this.#tick);
      if (lane) this.#wake(lane);
      else void this.#route(outbox);
      this.#clock ??= setInterval(
        () => this.#onTick(),
        this.#settings.timeoutMs / TICKS_PER_TIMEOUT,
      );
    });
  }

  /** Makes the next send to a topic look up its partitions again. */
  doubtRoute(topic: string): void {
    this.#outboxes.get(topic)?.doubtRoute();
  }

  async close(): Promise<void> {
    await this.backlog.flush();
    this.#stopping.abort();
    clearImmediate(this.#turn);
    clearInterval(this.#clock);
  }

  #openOutbox(topic: string): Outbox {
    checkTopicName(topic);
    const outbox = new Outbox(topic, this.#settings, this.backlog);
    this.#outboxes.set(topic, outbox);
    return outbox;
  }

  #wake(lane: Lane): void {
    if (lane.state !== "idle" || lane.batches.length === 0) return;
    this.#due.add(lane);
    this.#turn ??= setImmediate(() => this.#dispatch());
  }

  #dispatch(): void {
    this.#turn = undefined;
    const requests = new Map<Connection, ProduceRequest>();
    for (const lane of this.#due) {
      this.#due.delete(lane);
      const [batch] = lane.batches;
      const connection = batch && this.#connectionOf(lane);
      if (!batch || !connection) continue;
      lane.state = "sending";
      lane.lastSizeBytes = batch.seal().length;
      const request = requests.get(connection);
      if (request?.add(lane, batch)) continue;
      if (request) this.#transmit(request, connection);
      const next = new ProduceRequest();
      next.add(lane, batch);
      requests.set(connection, next);
    }
    for (const [connection, request] of requests) this.#transmit(request, connection);
  }

  /** If there is none to write to now, this sets about getting one. */
  #connectionOf(lane: Lane): Connection | undefined {
    const connection = lane.leader && this.#pool.ifOpen(lane.leader);
    if (lane.leader === undefined) this.#stall(lane, leaderless(lane.topic));
    else if (connection === undefined) void this.#connect(lane, lane.leader);
    return connection;
  }

  async #connect(lane: Lane, leader: Address): Promise<void> {
    lane.state = "connecting";
    try {
      await this.#pool.open(leader);
      lane.state = "idle";
      this.#wake(lane);
    } catch (error) {
      this.#stall(lane, error);
    }
  }

  #transmit(request: ProduceRequest, connection: Connection): void {
    void request.send(connection, this.#settings.timeoutMs, (lane, batch, verdict) => {
      this.#settle(lane, batch, verdict);
    });
  }

  #settle(lane: Lane, batch: Batch, verdict: Verdict): void {
    lane.state = "idle";
    lane.batches.shift();
    // A batch without sends met its deadline on the wire, and must not go again.
    if (batch.sends.length === 0) return this.#wake(lane);
    switch (verdict.kind) {
      case "stored":
        this.backlog.succeed(batch.sends, lane.topic, lane.partition, verdict.baseOffset);
        this.#outboxes.get(lane.topic)?.noteSuccess();
        break;
      case "fail":
        this.backlog.fail(batch.sends, verdict.error);
        break;
      case "split":
        lane.batchBytes = Math.min(lane.batchBytes, Math.floor(batch.seal().length / 2));
        lane.batches = batch.split(lane.batchBytes).concat(lane.batches);
        break;
      case "retry":
        lane.batches.unshift(batch);
        return this.#stall(lane, verdict.error);
    }
    this.#wake(lane);
  }

  /** Holds one lane until its topic has been looked up again. The others carry on. */
  #stall(lane: Lane, error: unknown): void {
    lane.state = lane.batches.length > 0 ? "stalled" : "idle";
    const outbox = this.#outboxes.get(lane.topic);
    if (outbox === undefined) return;
    if (error instanceof ClientError) outbox.lastFailure = error;
    void this.#route(outbox);
  }

  async #route(outbox: Outbox): Promise<void> {
    if (this.#routing.has(outbox)) return;
    this.#routing.add(outbox);
    const { signal } = this.#stopping;
    while (outbox.needsRoute) {
      try {
        if (outbox.lastFailure) await backOff(++outbox.failures, signal);
        const route = await this.#cluster.route(outbox.topic, { create: true });
        for (const lane of outbox.setRoute(route)) this.#wake(lane);
      } catch (error) {
        if (isRetriable(error)) outbox.lastFailure = error;
        else outbox.refuse(error);
      }
    }
    this.#routing.delete(outbox);
    if (!outbox.isRouted) this.#outboxes.delete(outbox.topic);
  }

  #onTick(): void {
    this.#tick++;
    for (const outbox of this.#outboxes.values()) outbox.expire(this.#tick - TICKS_PER_TIMEOUT);
    if (!this.backlog.isEmpty) return;
    clearInterval(this.#clock);
    this.#clock = undefined;
  }
}
