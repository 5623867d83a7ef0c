import { setTimeout as sleep } from "node:timers/promises";
import { wrongData } from "../../harness/errors.ts";
import { Resources } from "../../harness/resources.ts";
import type { Sample } from "../../harness/rounds.ts";
import type { Session } from "../../harness/session.ts";
import { secondsSince } from "../../harness/units.ts";
import { type Scheduler, type SchedulerName, startScheduler } from "./schedulers.ts";
import { MESSAGE_BYTES } from "./systems.ts";
import { type Lateness, latenessOf, type Wave } from "./wave.ts";

const POLL_MS = 250;
/** Between the end of the time for scheduling and the first timer. */
const PAUSE_MS = 2000;
const SPARE = 1.4;
/** How far behind a system may fall where every timer must come. */
const PATIENCE_MS = 120_000;

export interface Plan {
  readonly timers: number;
  readonly windowMs: number;
  readonly warmUpTimers: Readonly<Record<SchedulerName, number>>;
  /** After this, a peer's other timers are left out, and Varve's first fall due regardless. */
  readonly scheduleMsMax: { readonly ours: number; readonly theirs: number };
  /** A peer's round ends when it is this far behind. */
  readonly behindMsMax: number;
}

export type Measure = "rate" | "p99";

export interface Outcome extends Lateness {
  readonly scheduled: number;
  readonly seconds: number;
}

/** One system's rounds. A peer's time is bounded, always in its favour; Varve must do everything. */
export class TimerRounds {
  readonly outcomes: Outcome[] = [];
  readonly name: SchedulerName;
  readonly #session: Session;
  readonly #plan: Plan;

  constructor(name: SchedulerName, session: Session, plan: Plan) {
    this.name = name;
    this.#session = session;
    this.#plan = plan;
  }

  async round(): Promise<Sample<Measure>> {
    await using resources = new Resources();
    const scheduler = await startScheduler(this.name, this.#session, resources);
    const count = this.#plan.warmUpTimers[this.name];
    const warmUp = { count, startAt: Date.now() + 1000, windowMs: 1000 };
    const warmed = await this.#run(scheduler, { ...warmUp, stopAt: Number.MAX_SAFE_INTEGER });
    if (warmed.missing > 0) throw wrongData(`${this.name} lost ${warmed.missing} timers`);

    const { timers, windowMs, behindMsMax } = this.#plan;
    const ours = this.name === "Varve";
    // Each message is stored twice: when it is parked, and when it fires.
    const outcome = await this.#session.undisturbed(2 * timers * MESSAGE_BYTES, () => {
      const scheduledAt = Date.now() + this.#scheduleMs(warmed);
      const stopAt = ours ? Number.MAX_SAFE_INTEGER : scheduledAt;
      const wave = { count: timers, startAt: scheduledAt + PAUSE_MS, windowMs, stopAt };
      return this.#run(scheduler, wave, ours ? PATIENCE_MS : behindMsMax);
    });
    const { scheduled, seconds, p99, early, missing } = outcome;
    if (ours && early + missing > 0)
      throw wrongData(`${early} of Varve's timers came early, and ${missing} did not come`);
    this.outcomes.push(outcome);
    return { rate: scheduled / seconds, p99 };
  }

  /** Due times are fixed beforehand, so the time for scheduling is judged by what went before. */
  #scheduleMs(warmed: Outcome): number {
    const { timers, scheduleMsMax } = this.#plan;
    const known = this.outcomes.length > 0 ? this.outcomes : [warmed];
    const needed = known.map(({ seconds, scheduled }) => (seconds * timers) / scheduled);
    const ms = Math.round(1000 * SPARE * Math.max(...needed));
    return Math.min(this.name === "Varve" ? scheduleMsMax.ours : scheduleMsMax.theirs, ms);
  }

  async #run(scheduler: Scheduler, wave: Wave, behindMsMax = PATIENCE_MS): Promise<Outcome> {
    const start = performance.now();
    const scheduled = await scheduler.schedule(wave);
    const seconds = secondsSince(start);
    for (let received; (received = await scheduler.received()) < scheduled; await sleep(POLL_MS)) {
      const longOverdue = ((Date.now() - behindMsMax - wave.startAt) * wave.count) / wave.windowMs;
      // With over 1% of the timers that late, more waiting could only raise the p99.
      if (longOverdue > Math.min(scheduled, received + scheduled / 100)) break;
    }
    const endedAt = Date.now();
    const lateness = latenessOf(wave, await scheduler.arrivals(), scheduled, endedAt);
    return { scheduled, seconds, ...lateness };
  }
}
