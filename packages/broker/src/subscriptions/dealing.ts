// Choosing the messages that a member gets, and leasing them.

import type { DecodedRecord } from "@varve/protocol/records";
import type { PartitionId } from "../engine/engine.ts";
import { type BrokerError, isDamage } from "../errors.ts";
import { DEFAULT_PRIORITY, expiryOf, PRIORITIES, priorityOf } from "../messages/labels.ts";
import type { Topic } from "../types.ts";
import { bury } from "./answers.ts";
import type { OpenBatch } from "../messages/batch-cache.ts";
import { type Entry, type Holder, newEntry } from "./entry.ts";
import { hasRoom, turnKeyFor } from "./intake.ts";
import type { Lane } from "./lane.ts";
import { recordOf } from "./shared.ts";
import type { Turn } from "./turn.ts";
import type { Delivery } from "./types.ts";

/** One turn looks at no more than this, so that answers and other members get theirs. */
const TURN_MESSAGES = 10_000;
const TURN_BYTES = 16 * 1024 * 1024;
const READ_AHEAD_BYTES = { least: 16 * 1024, most: 256 * 1024, shared: 8 * 1024 * 1024 };
const DAMAGED_WAIT_MS = 60_000;

export interface Order {
  readonly holder: Holder;
  readonly maxMessages: number;
  readonly maxBytes: number;
  readonly leaseMs: number;
}

/** One turn's leases for one member. */
export class Deal {
  readonly deliveries: Delivery[] = [];
  bytes = 0;
  /** It stopped before it had seen everything that there is. */
  unfinished = false;
  /** Damage that it had to go around. */
  damage: BrokerError | undefined;
  readonly #turn: Turn;
  readonly #topic: Topic;
  readonly #order: Order;
  readonly #unread: Set<number>;
  readonly #tokens = new Map<Lane, number>();
  readonly #batches = new Set<OpenBatch>();
  readonly #now: { readonly steady: number; readonly calendar: number };
  #seen = { messages: 0, bytes: 0 };

  /** `unread` are the partitions that may have messages to take up, in the order of their turns. */
  constructor(turn: Turn, topic: Topic, order: Order, unread: Set<number>) {
    this.#turn = turn;
    this.#topic = topic;
    this.#order = order;
    this.#unread = unread;
    this.#now = { steady: turn.shared.time.now(), calendar: turn.shared.time.calendar() };
  }

  async run(): Promise<void> {
    const { ledger, standing } = this.#turn;
    const prioritized = this.#topic.settings.prioritized && standing.settings.ordered === "none";
    const lanes = [...this.#unread].map((partition) => ledger.lane(partition));
    for (const lane of lanes) lane.count("skipped", lane.cursor.skipTo(this.#offsets(lane).start));
    // No message may go before the whole backlog has been seen.
    if (prioritized) for (const lane of lanes) await this.#walk(lane, "note");

    const banded = lanes.filter(({ cursor }) => cursor.bands.size > 0);
    for (let priority = PRIORITIES - 1; priority >= 0 && !this.unfinished; priority--) {
      for (const entry of ledger.queues.ready[priority] ?? []) {
        if (this.#stops()) break;
        await this.#offerAgain(entry);
      }
      for (const lane of banded)
        if (lane.cursor.bands.has(priority)) await this.#walk(lane, priority);
    }
    if (!prioritized) for (const lane of lanes) await this.#walk(lane, "take");
    for (const { partition, cursor } of lanes) {
      const done = cursor.first >= this.#offsets({ partition }).end;
      if (done) this.#unread.delete(partition);
    }
  }

  /** Goes through new messages, to note their priorities or take them up; or through one band. */
  async #walk(lane: Lane, way: "note" | "take" | number): Promise<void> {
    const { cursor, partition } = lane;
    const band = typeof way === "number" ? cursor.bands.get(way) : undefined;
    const end = band?.to ?? this.#offsets(lane).end;
    const halts = (): boolean => this.#stops() || (way !== "note" && !hasRoom(this.#turn, lane));
    const moveTo = (offset: number): void => {
      if (band) lane.count("skipped", cursor.advance(way as number, offset));
      else cursor.next = Math.max(cursor.next, offset);
      lane.touch();
    };

    for (let offset = band?.from ?? cursor.next; offset < end && !halts();) {
      const batch = await this.#batchAt(lane, offset);
      if (batch === "damaged") return;
      // Retention may have overtaken the read, which would then have skipped messages in silence.
      const { start } = this.#offsets(lane);
      if (start > offset) {
        lane.count("skipped", cursor.skipTo(start));
        offset = start;
        continue;
      }
      if (batch?.unreadable && !band) this.#passOver(lane, batch, offset);
      for (let index = batch?.indexFrom(offset) ?? 0; batch && index < batch.count; index++) {
        if (halts()) return;
        const record = batch.recordAt(index);
        if (record.offset >= end) break;
        this.#seen.messages++;
        if (way === "note") cursor.note(record.offset, priorityOf(record));
        else if (!band || priorityOf(record) === way) {
          const size = batch.sizeAt(index);
          if (!this.#fits(size)) return;
          if (band) band.count--;
          moveTo(record.offset + 1);
          const entry = this.#takeUp(lane, record, band ? (way as number) : DEFAULT_PRIORITY);
          if (entry && !this.#offer(entry, record, size)) await this.#expire(entry);
        }
        moveTo(record.offset + 1);
      }
      offset = batch?.end ?? end;
      moveTo(offset);
      // To the back only now, so that many partitions do not push each other's batches out of the cache.
      if (this.#unread.delete(partition)) this.#unread.add(partition);
    }
  }

  /** Returns its entry, if it is free to be leased. */
  #takeUp(lane: Lane, record: DecodedRecord, priority: number): Entry | undefined {
    const { standing } = this.#turn;
    // It was redriven, after a seek had gone back before it.
    if (lane.entries.has(record.offset)) return undefined;
    if (standing.matches && !standing.matches(record)) return void lane.count("filtered");
    const entry = newEntry(lane.partition, record.offset, priority, turnKeyFor(standing, record));
    lane.add(entry);
    return entry.state === "ready" ? entry : undefined;
  }

  async #offerAgain(entry: Entry): Promise<void> {
    const turn = this.#turn;
    try {
      const located = await turn.locate(entry);
      this.#seen.messages++;
      if (!located) return turn.finish(entry, "skipped");
      this.#use(located.batch);
      const size = located.batch.sizeAt(located.index);
      if (this.#fits(size) && !this.#offer(entry, recordOf(located), size))
        await this.#expire(entry);
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.damage = error;
      turn.laneOf(entry).move(entry, "retrying", this.#now.steady + DAMAGED_WAIT_MS);
    }
  }

  /** Leases it, unless it has expired. */
  #offer(entry: Entry, record: DecodedRecord, size: number): boolean {
    if (expiryOf(record) <= this.#now.calendar) return false;
    const { holder, leaseMs } = this.#order;
    const lane = this.#turn.laneOf(entry);
    const token = this.#tokens.get(lane) ?? lane.count("token");
    this.#tokens.set(lane, token);
    entry.token = token;
    entry.leaseMs = leaseMs;
    entry.holder = holder;
    lane.move(entry, "leased", this.#now.steady + leaseMs);
    this.bytes += size;
    this.deliveries.push({
      topic: this.#topic.name,
      topicId: this.#topic.id,
      partition: entry.partition,
      offset: entry.offset,
      timestamp: record.timestamp,
      key: record.key,
      value: record.value,
      headers: record.headers,
      subscriptionId: this.#turn.standing.id,
      token,
      attempt: entry.attempts + 1,
    });
    return true;
  }

  async #expire(entry: Entry): Promise<void> {
    const { settings, ephemeral } = this.#turn.standing;
    if (settings.expired === "drop" || ephemeral) return this.#turn.finish(entry, "expired");
    const death = { reason: "expired", attempts: entry.attempts, error: "It expired." } as const;
    await bury(this.#turn, entry, death);
  }

  #passOver(lane: Lane, { end, unreadable }: OpenBatch, offset: number): void {
    const { shared, standing } = this.#turn;
    lane.count("skipped", end - offset);
    const message = `Group ${JSON.stringify(standing.group)} passed over offsets ${offset} to ${end - 1} in partition ${lane.partition} of ${this.#topic.name}. ${unreadable?.message}`;
    shared.settings.onEvent({ level: "warn", code: "batch-unreadable", message });
  }

  async #batchAt({ partition }: Lane, offset: number): Promise<OpenBatch | "damaged" | undefined> {
    const { cache } = this.#turn.shared;
    const id: PartitionId = { topicId: this.#topic.id, partition };
    const { least, most, shared } = READ_AHEAD_BYTES;
    const aheadBytes = Math.min(most, Math.max(least, shared / this.#unread.size));
    try {
      const batch = cache.peek(id, offset) ?? (await cache.load(id, offset, aheadBytes));
      if (batch) this.#use(batch);
      return batch;
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.damage = error;
      return "damaged";
    }
  }

  /** A delivery keeps its whole batch in memory. The first is free, so that it is got through. */
  #use(batch: OpenBatch): void {
    if (this.#batches.size > 0 && !this.#batches.has(batch)) this.#seen.bytes += batch.cost;
    this.#batches.add(batch);
  }

  #fits(size: number): boolean {
    this.unfinished ||= this.deliveries.length > 0 && this.bytes + size > this.#order.maxBytes;
    return !this.unfinished;
  }

  #stops(): boolean {
    return (this.unfinished ||=
      this.deliveries.length >= this.#order.maxMessages ||
      this.#seen.messages >= TURN_MESSAGES + this.deliveries.length ||
      (this.#seen.bytes >= TURN_BYTES && this.#seen.messages > 0) ||
      !this.#turn.hasRoom());
  }

  #offsets({ partition }: { partition: number }): { start: number; end: number } {
    return this.#turn.shared.engine.offsets({ topicId: this.#topic.id, partition });
  }
}
