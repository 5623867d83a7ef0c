import type { DecodedRecord } from "@varve/protocol/records";
import { describe, Serial } from "@varve/store/internal";
import { Alarm } from "../alarm.ts";
import type { Context } from "../context.ts";
import { BrokerError } from "../errors.ts";
import { appendParcels } from "../messages/drafts.ts";
import { readParked } from "../parking/read.ts";
import { DELAYED } from "../parking/topics.ts";
import { after } from "../state.ts";
import { Turns } from "../waiting.ts";
import { TIMER_STATE_BYTES, type TimerBook } from "./book.ts";
import { handleOf, keyFrom, slotKey, timerAt, timerIn, type TimerRecord } from "./records.ts";
import { type Due, nowOn, type Scale, SCALE } from "./schedule.ts";

const ROUND_TIMERS = 512;
const ROUND_BYTES = 4 * 1024 * 1024;
/** The time of day may step meanwhile, and a full disk find room. */
const SLEEP_MS_MAX = 1000;
const REPORTED_MAX = 1000;

/** A timer's message; or `stuck`, if it cannot be delivered as things are. */
type Found = DecodedRecord | "stuck";

/** Delivers the timers that are due, in rounds of one commit each. */
export class Firing {
  paused: boolean;
  readonly #context: Context;
  readonly #book: TimerBook;
  readonly #alarm: Alarm;
  readonly #rounds = new Serial();
  readonly #turns = new Turns();
  /** By scale: every run before this key has fired, or is stuck. */
  readonly #from = [keyFrom(SCALE.steady, 0), keyFrom(SCALE.calendar, 0)];
  /** By scale: the soonest run scheduled since a round last began. It may lie before `#from`. */
  readonly #news = [Infinity, Infinity];
  readonly #reported = new Set<number>();
  #lastTrouble: string | undefined;

  constructor(context: Context, book: TimerBook, paused: boolean) {
    this.#context = context;
    this.#book = book;
    this.paused = paused;
    this.#alarm = new Alarm(context, () => this.#ring());
    book.onScheduled = (due): void => this.#expect(due);
    if (book.total > 0) this.#alarm.within(0);
  }

  /** Fires what is due, and resolves to the time until the next run. */
  catchUp(): Promise<number | undefined> {
    return this.#rounds.run(async () => {
      while (!this.paused) {
        const busy = [await this.#round(SCALE.steady), await this.#round(SCALE.calendar)];
        await this.#turns.step(1024 * 1024);
        this.#context.closed.throwIfAborted();
        if (busy.includes(true)) continue;
        const ms = Math.min(await this.#until(SCALE.steady), await this.#until(SCALE.calendar));
        if (ms === Infinity) break;
        this.#alarm.within(Math.min(ms, SLEEP_MS_MAX));
        return ms;
      }
      return undefined;
    });
  }

  resume(): void {
    this.paused = false;
    this.#alarm.within(0);
  }

  stop(): Promise<void> {
    this.#alarm.cancel();
    return this.#rounds.idle();
  }

  #expect({ scale, at }: Due): void {
    this.#news[scale] = Math.min(this.#news[scale] ?? at, at);
    this.#alarm.within(Math.min(at - nowOn(this.#context.time, scale), SLEEP_MS_MAX));
  }

  async #ring(): Promise<void> {
    const trouble = await this.catchUp().then(() => undefined, describe);
    if (trouble !== undefined) this.#alarm.within(SLEEP_MS_MAX);
    if (trouble !== undefined && trouble !== this.#lastTrouble && !this.#context.closed.aborted) {
      const message = `Timers are due and cannot fire yet. None is lost. ${trouble}`;
      this.#context.settings.onEvent({ level: "warn", code: "timers-late", message });
    }
    this.#lastTrouble = trouble;
  }

  #start(scale: Scale): Buffer {
    const [from, news] = [this.#from[scale] as Buffer, keyFrom(scale, this.#news[scale] ?? 0)];
    this.#news[scale] = Infinity;
    return (this.#from[scale] = news.compare(from) < 0 ? news : from);
  }

  async #until(scale: Scale): Promise<number> {
    const { engine, time } = this.#context;
    const range = { from: this.#start(scale), to: keyFrom(scale, Infinity), limit: 1 };
    const [next] = await engine.scan(range);
    return next ? Math.max(0, timerIn(next).at - nowOn(time, scale)) : Infinity;
  }

  /** Resolves to whether any was due. */
  async #round(scale: Scale): Promise<boolean> {
    const { engine, time, decisions } = this.#context;
    const [from, to] = [this.#start(scale), keyFrom(scale, Math.floor(nowOn(time, scale)) + 1)];
    if (from.compare(to) >= 0) return false;
    const due = this.#oneCommitOf(
      (await engine.scan({ from, to, limit: ROUND_TIMERS })).map(timerIn),
    );
    const last = due.at(-1);
    if (!last) return false;

    const found = await this.#read(due);
    await decisions.make(async (change) => {
      const edits = await this.#book.edit();
      // One that was cancelled, replaced or fired since the scan is no longer there.
      const current = await Promise.all(due.map((timer) => timerAt(engine, timer)));
      const parcels = current.flatMap((timer) => {
        const parked = timer && found.get(timer.offset);
        if (!timer || parked === "stuck") return [];
        if (parked) return edits.fire(change, timer, parked) ?? [];
        edits.end(change, timer, "cancelled");
        change.onceDurable(() => this.#report(timer, "is lost: a repair gave up its message."));
        return [];
      });
      appendParcels(this.#context, change, parcels);
      edits.seal(change);
      return decisions.submit(change, undefined);
    });
    this.#from[scale] = after(slotKey(last));
    return true;
  }

  #oneCommitOf(timers: TimerRecord[]): TimerRecord[] {
    let room = Math.min(ROUND_BYTES, this.#context.engine.maxCommitBytes);
    return timers.filter(({ bytes }, at) => (room -= bytes + TIMER_STATE_BYTES) >= 0 || at === 0);
  }

  /** By offset. Neighbours are read together, and one by one if that meets damage. */
  async #read(timers: readonly TimerRecord[]): Promise<Map<number, Found>> {
    const { engine } = this.#context;
    const found = new Map<number, Found>();
    const stuck = (timer: TimerRecord, why: string): void => {
      found.set(timer.offset, "stuck");
      this.#report(timer, `cannot fire, and waits for the next start. ${why}`);
    };
    const read = async (run: readonly TimerRecord[]): Promise<void> => {
      const first = run[0] as TimerRecord;
      try {
        for (const record of await readParked(engine, DELAYED, first.offset, run.length))
          found.set(record.offset, record);
      } catch (error) {
        if (!(error instanceof BrokerError && error.code === "BROKER_DAMAGED")) throw error;
        if (run.length === 1) stuck(first, error.message);
        else for (const timer of run) await read([timer]);
      }
    };
    const runs: TimerRecord[][] = [];
    for (const timer of timers.toSorted((a, b) => a.offset - b.offset)) {
      const run = runs.at(-1);
      if (timer.bytes > engine.maxBatchBytes)
        stuck(timer, "It is larger than a batch may now be. Raise that limit again, or cancel it.");
      else if (run?.at(-1)?.offset === timer.offset - 1) run.push(timer);
      else runs.push([timer]);
    }
    await Promise.all(runs.map(read));
    return found;
  }

  #report(timer: TimerRecord, what: string): void {
    if (this.#reported.has(timer.offset) || this.#reported.size >= REPORTED_MAX) return;
    this.#reported.add(timer.offset);
    const message = `Timer ${handleOf(timer)} ${what}`;
    this.#context.settings.onEvent({ level: "error", code: "timer-undeliverable", message });
  }
}
