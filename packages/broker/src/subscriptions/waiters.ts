import type { Clock } from "@varve/store";

/** The receives that wait for a message. They are woken one at a time, the longest waiting first. */
export class Waiters {
  /** Counts the wakings, so that one between a look and a wait is not missed. */
  news = 0;
  readonly #clock: Clock;
  readonly #waiting = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  wait(timeoutMs: number, signals: readonly (AbortSignal | undefined)[]): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        timer.cancel();
        for (const signal of signals) signal?.removeEventListener("abort", wake);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = this.#clock.after(timeoutMs, wake);
      for (const signal of signals) signal?.addEventListener("abort", wake);
      this.#waiting.add(wake);
    });
  }

  /** Whoever is woken, and leaves without having seen everything, wakes the next. */
  wakeOne(): void {
    this.news++;
    for (const wake of this.#waiting) return wake();
  }

  wakeAll(): void {
    this.news++;
    for (const wake of this.#waiting) wake();
  }
}
