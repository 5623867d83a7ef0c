import { AMOUNT, check } from "../arguments.ts";
import type { Clock, Timer } from "../clock.ts";

interface Alarm {
  readonly dueAt: number;
  readonly action: () => void;
}

/** A clock that moves only when told to. */
export class SimulatedClock implements Clock {
  #monotonic = 0;
  #wallAtZero: number;
  readonly #alarms = new Set<Alarm>();

  constructor(now: number = Date.UTC(2030, 0, 1)) {
    this.#wallAtZero = now;
  }

  now(): number {
    return this.#wallAtZero + this.#monotonic;
  }

  monotonic(): number {
    return this.#monotonic;
  }

  after(delayMs: number, action: () => void): Timer {
    const alarm = { dueAt: this.#monotonic + delayMs, action };
    this.#alarms.add(alarm);
    return { cancel: () => void this.#alarms.delete(alarm) };
  }

  /** Lets time pass, calling each timer that falls due, in order. */
  advance(ms: number): void {
    check("The time to pass", ms, AMOUNT);
    const until = this.#monotonic + ms;
    for (let alarm = this.#firstDue(until); alarm; alarm = this.#firstDue(until)) {
      this.#alarms.delete(alarm);
      this.#monotonic = Math.max(this.#monotonic, alarm.dueAt);
      alarm.action();
    }
    this.#monotonic = until;
  }

  /** Lets time pass as in a process that is stopped: what falls due waits for the next `advance`. */
  skip(ms: number): void {
    check("The time to pass", ms, AMOUNT);
    this.#monotonic += ms;
  }

  /** Sets the time of day, as an operator or NTP would. No time passes, and no timer fires. */
  jumpTo(now: number): void {
    this.#wallAtZero = now - this.#monotonic;
  }

  #firstDue(until: number): Alarm | undefined {
    let first: Alarm | undefined;
    for (const alarm of this.#alarms) {
      if (alarm.dueAt <= until && (!first || alarm.dueAt < first.dueAt)) first = alarm;
    }
    return first;
  }
}
