import { partitionForKey } from "@varve/protocol/records";
import type { ClientError } from "../errors.ts";
import type { Route } from "../network/cluster.ts";
import { unknownPartition } from "../network/refusals.ts";
import { timedOut } from "../network/retry.ts";
import type { Settings } from "../settings.ts";
import type { Backlog, Pending } from "./backlog.ts";
import { Lane } from "./lane.ts";
import { type Outgoing, copyOf } from "./record.ts";
import { outcomeUnknown } from "./verdict.ts";

/** Messages without a key stay with one partition for this much, so that they form batches. */
const STICKY_BYTES = 64 * 1024;
const RECORD_FRAMING_BYTES = 8;
/** A broker does not say that a topic has gained partitions, so a route is looked up this often. */
const ROUTE_AGE_MS_MAX = 30_000;

/** One topic's unsettled messages. It chooses their partitions, and does no I/O. */
export class Outbox {
  readonly topic: string;
  /** In a row, since the last batch that was stored. */
  failures = 0;
  lastFailure: ClientError | undefined;
  readonly #settings: Settings;
  readonly #backlog: Backlog;
  /** By partition. There are more than `#partitions` if the topic was made again with fewer. */
  readonly #lanes: Lane[] = [];
  #partitions = 0;
  /** Undefined while new messages must wait for a fresh route. */
  #routedAt: number | undefined;
  readonly #unrouted: { record: Outgoing; send: Pending; tick: number }[] = [];
  #sticky = Math.floor(Math.random() * 2 ** 30);
  #stuckBytes = 0;

  constructor(topic: string, settings: Settings, backlog: Backlog) {
    this.topic = topic;
    this.#settings = settings;
    this.#backlog = backlog;
  }

  get isRouted(): boolean {
    return this.#partitions > 0;
  }

  get needsRoute(): boolean {
    return this.#unrouted.length > 0 || this.#lanes.some((lane) => lane.state === "stalled");
  }

  noteSuccess(): void {
    this.failures = 0;
    this.lastFailure = undefined;
    if (performance.now() - (this.#routedAt ?? 0) > ROUTE_AGE_MS_MAX) this.doubtRoute();
  }

  doubtRoute(): void {
    this.#routedAt = undefined;
  }

  /** Returns the lane that took the message, if one could yet. */
  add(record: Outgoing, send: Pending, tick: number): Lane | undefined {
    // The partition may have been added since.
    if ((record.partition ?? 0) >= this.#partitions) this.doubtRoute();
    if (this.#routedAt !== undefined) return this.#place(record, send, tick);
    this.#unrouted.push({ record: copyOf(record), send, tick });
    return undefined;
  }

  #place(record: Outgoing, send: Pending, tick: number): Lane | undefined {
    const partition = record.partition ?? this.#choose(record);
    const lane = partition < this.#partitions ? this.#lanes[partition] : undefined;
    if (lane) lane.add(record, send, tick);
    else this.#backlog.fail([send], unknownPartition(this.topic, partition, this.#partitions));
    return lane;
  }

  /** Returns every lane, since any of them may now be able to send. */
  setRoute({ leaders }: Route): readonly Lane[] {
    this.#partitions = leaders.length;
    this.#routedAt = performance.now();
    while (this.#lanes.length < leaders.length) {
      this.#lanes.push(new Lane(this.topic, this.#lanes.length, this.#settings.batchBytes));
    }
    for (const lane of this.#lanes) {
      lane.leader = leaders[lane.partition];
      if (lane.state === "stalled") lane.state = "idle";
      if (lane.partition < leaders.length) continue;
      this.#failWaiting(lane, unknownPartition(this.topic, lane.partition, leaders.length));
    }
    for (const { record, send, tick } of this.#unrouted.splice(0)) this.#place(record, send, tick);
    return this.#lanes;
  }

  /** Fails what was waiting for a route that cannot be had. */
  refuse(error: unknown): void {
    this.#backlog.fail(
      this.#unrouted.splice(0).map(({ send }) => send),
      error,
    );
    for (const lane of this.#lanes) {
      if (lane.state === "stalled") this.#failWaiting(lane, error);
    }
  }

  /** Fails every message that was sent before `tick`. */
  expire(tick: number): void {
    const { timeoutMs } = this.#settings;
    const kept = this.#unrouted.findIndex((waiting) => waiting.tick >= tick);
    const unsent = this.#unrouted.splice(0, kept < 0 ? Infinity : kept).map(({ send }) => send);
    for (const lane of this.#lanes) {
      const [first] = lane.batches;
      if (first === undefined || first.tick >= tick) continue;
      if (lane.state === "sending") {
        const cause = timedOut("No reply came", timeoutMs);
        this.#backlog.fail(first.sends.splice(0), outcomeUnknown(cause));
      }
      const overdue = this.#takeWaiting(lane, lane.batches.findLastIndex((b) => b.tick < tick) + 1);
      for (const send of overdue) unsent.push(send);
    }
    if (unsent.length === 0) return;
    this.#backlog.fail(unsent, timedOut("The message was not stored", timeoutMs, this.lastFailure));
  }

  #failWaiting(lane: Lane, error: unknown): void {
    this.#backlog.fail(this.#takeWaiting(lane, lane.batches.length), error);
  }

  /** Removes those of the first `count` batches that are not on the wire. */
  #takeWaiting(lane: Lane, count: number): Pending[] {
    const from = lane.state === "sending" ? 1 : 0;
    const taken = lane.batches.splice(from, count - from);
    if (lane.state === "stalled" && lane.batches.length === 0) lane.state = "idle";
    return taken.flatMap((batch) => batch.sends);
  }

  #choose({ key, sizeBytes }: Outgoing): number {
    const count = this.#partitions;
    if (count === 1) return 0;
    if (key !== null) return partitionForKey(key, count);
    if (this.#stuckBytes >= STICKY_BYTES) {
      this.#sticky++;
      this.#stuckBytes = 0;
    }
    this.#stuckBytes += sizeBytes + RECORD_FRAMING_BYTES;
    return this.#sticky % count;
  }
}
