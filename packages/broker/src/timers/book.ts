import { withInstructions } from "@varve/protocol/records";
import { Serial } from "@varve/store/internal";
import type { Context } from "../context.ts";
import { ENTRY_OVERHEAD_BYTES } from "../engine/limits.ts";
import type { Change } from "../journal.ts";
import { appendParcels } from "../messages/drafts.ts";
import { PARKED_HEADER } from "../messages/instructions.ts";
import type { Parcel } from "../messages/parcel.ts";
import { Parking } from "../parking/parking.ts";
import { DELAYED } from "../parking/topics.ts";
import { decodeValue, KIND, numberIn, statePages } from "../state.ts";
import type { MessageId } from "../types.ts";
import type { Unparked } from "./read-ahead.ts";
import * as Stored from "./records.ts";
import { type Due, firstDue, isScheduled, nextDue, OWN_ID_PREFIX, repeats } from "./schedule.ts";

const REMEMBER_MS = 24 * 60 * 60 * 1000;

/** The most that one timer adds to a commit beside its message: five entries, two with its name. */
export const TIMER_STATE_BYTES = 5 * ENTRY_OVERHEAD_BYTES + 2048;

/** How many timers each topic has. Everything else about them is on disk alone. */
export class TimerBook {
  readonly counts = new Map<number, number>();
  /** Producers' batches, one at a time, so that a round of firing waits behind no more than one. */
  readonly arriving = new Serial();
  /** Hears of the soonest new run on a scale, once it is durable. */
  onScheduled: (due: Due) => void = () => {};
  readonly #context: Context;

  static async load(context: Context): Promise<TimerBook> {
    const book = new TimerBook(context);
    for await (const page of statePages(context.engine, KIND.timerCount)) {
      for (const { key, value } of page)
        book.counts.set(numberIn(key, 0), decodeValue(value) as number);
    }
    return book;
  }

  private constructor(context: Context) {
    this.#context = context;
  }

  get total(): number {
    let total = 0;
    for (const count of this.counts.values()) total += count;
    return total;
  }

  /** Within a decision: reads what the timers among these parcels would replace. */
  async edit(parcels: readonly Parcel[] = []): Promise<TimerEdits> {
    const names = new Map<string, Stored.NameRecord | undefined>();
    const read = async (topicId: number, timerId: string): Promise<void> => {
      names.set(
        `${topicId}/${timerId}`,
        await Stored.readName(this.#context.engine, topicId, timerId),
      );
    };
    const reads: Promise<void>[] = [];
    for (const { topic, instructions } of parcels)
      if (instructions.timerId !== undefined) reads.push(read(topic.id, instructions.timerId));
    await Promise.all(reads);
    return new TimerEdits(this.#context, this.counts, names, this.onScheduled);
  }
}

/** Adds timers' changes to a commit. End with `seal`, in the tick of the submit. */
export class TimerEdits {
  readonly #context: Context;
  readonly #counts: Map<number, number>;
  /** By topic id and name. */
  readonly #names: Map<string, Stored.NameRecord | undefined>;
  readonly #onScheduled: (due: Due) => void;
  readonly #parking: Parking;
  #gains = new Map<number, number>();
  /** By scale. */
  #soonest: (Due | undefined)[] = [];

  constructor(
    context: Context,
    counts: Map<number, number>,
    names: Map<string, Stored.NameRecord | undefined>,
    onScheduled: (due: Due) => void,
  ) {
    this.#context = context;
    this.#counts = counts;
    this.#names = names;
    this.#onScheduled = onScheduled;
    this.#parking = new Parking(DELAYED, Math.floor(context.time.calendar()));
  }

  /** What `seal` will add. */
  get sealBytes(): number {
    return this.#parking.openBytes + this.#gains.size * (ENTRY_OVERHEAD_BYTES + 32);
  }

  /** Schedules those that ask for it, and appends the others to their topics. */
  deliver(change: Change, parcels: readonly Parcel[]): MessageId[] {
    const now = parcels.filter(({ instructions }) => !isScheduled(instructions));
    const ids = appendParcels(this.#context, change, now).reverse();
    return parcels.map((parcel) =>
      isScheduled(parcel.instructions) ? this.schedule(change, parcel) : (ids.pop() as MessageId),
    );
  }

  schedule(change: Change, { topic, record, instructions }: Parcel): MessageId {
    const { scale, at } = firstDue(this.#context, instructions);
    const offset = this.#parking.nextOffset(change);
    const slot = { scale, at, offset };
    // A repeating timer moves, so it is found again by its name.
    const unnamed = instructions.timerId === undefined && repeats(instructions);
    const named = unnamed
      ? { ...instructions, timerId: `${OWN_ID_PREFIX}${offset}` }
      : instructions;
    const { timerId, times } = named;
    const headers = withInstructions(record.headers, named);
    headers.push({ key: PARKED_HEADER, value: Stored.handleOf(slot) });
    const parked = { key: record.key, value: record.value, headers };
    const bytes = this.#parking.add(change, parked, topic.settings.indexing);

    const name = timerId === undefined ? undefined : `${topic.id}/${timerId}`;
    // The token stays, so that a repeat of the last cancel does not take this timer.
    const { handle: replaced, token } = (name && this.#names.get(name)) || {};
    if (replaced === undefined) this.#gain(topic.id, 1);
    else change.delete(Stored.slotKey(Stored.slotOf(replaced)));
    if (name !== undefined) this.#names.set(name, { handle: Stored.handleOf(slot), token });
    this.#put(change, { scale, at, offset, topicId: topic.id, bytes, timerId, times }, token);
    return { topicId: DELAYED.topicId, partition: DELAYED.partition, offset };
  }

  /** Ends this run, and books the next if there is one. Returns the message to deliver. */
  fire(
    change: Change,
    timer: Stored.TimerRecord,
    message: Unparked,
    token?: string,
  ): Parcel | undefined {
    const topic = this.#context.catalog.getById(timer.topicId);
    const { instructions } = message;
    const goesOn = topic !== undefined && timer.times !== 1;
    const next = goesOn ? nextDue(this.#context.time, instructions, timer) : undefined;
    if (next) {
      change.delete(Stored.slotKey(timer));
      this.#put(change, { ...timer, ...next, times: timer.times && timer.times - 1 }, token);
    } else this.end(change, timer, "fired", token);
    return topic && { topic, record: message, instructions };
  }

  end(
    change: Change,
    timer: Stored.TimerRecord,
    ended: "fired" | "cancelled",
    token?: string,
  ): void {
    change.delete(Stored.slotKey(timer));
    this.#gain(timer.topicId, -1);
    if (timer.timerId === undefined) return;
    const until = Math.floor(this.#context.time.now()) + REMEMBER_MS;
    const name: Stored.NameRecord = { ended, until, token };
    change.put(Stored.nameKey(timer.topicId, timer.timerId), name);
  }

  seal(change: Change): void {
    this.#parking.close(change);
    const [gains, soonest] = [this.#gains, this.#soonest];
    [this.#gains, this.#soonest] = [new Map<number, number>(), []];
    for (const [topicId, gain] of gains) {
      const count = add(this.#counts, topicId, gain);
      if (count > 0) change.put(Stored.countKey(topicId), count);
      else change.delete(Stored.countKey(topicId));
    }
    change.ifLost(() => {
      for (const [topicId, gain] of gains) add(this.#counts, topicId, -gain);
    });
    change.onceDurable(() => {
      for (const due of soonest) if (due) this.#onScheduled(due);
    });
  }

  #put(change: Change, timer: Stored.TimerRecord, token?: string): void {
    change.put(Stored.slotKey(timer), Stored.valueOf(timer));
    if (timer.at < (this.#soonest[timer.scale]?.at ?? Infinity)) this.#soonest[timer.scale] = timer;
    if (timer.timerId === undefined) return;
    const name: Stored.NameRecord = { handle: Stored.handleOf(timer), token };
    change.put(Stored.nameKey(timer.topicId, timer.timerId), name);
  }

  #gain(topicId: number, by: number): void {
    add(this.#gains, topicId, by);
  }
}

function add(counts: Map<number, number>, key: number, by: number): number {
  const count = (counts.get(key) ?? 0) + by;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
  return count;
}
