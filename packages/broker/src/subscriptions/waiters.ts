import type { Clock } from "@varve/store";

/** The receives that wait for a message. They are woken one at a time, the longest waiting first. */
export class Waiters {
  /** Counts the wakings, so that one between a look and a wait is not missed. */
  news = 0;
  readonly #clock: Clock;
  readonly #waiting = new Set<() => void>();
  /** These may decline what they are woken for, so each is woken every time. */
  readonly #choosy = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  wait(
    timeoutMs: number,
    signals: readonly (AbortSignal | undefined)[],
    choosy = false,
  ): Promise<void> {
    const waiting = choosy ? this.#choosy : this.#waiting;
    return new Promise((resolve) => {
      const wake = (): void => {
        timer.cancel();
        for (const signal of signals) signal?.removeEventListener("abort", wake);
        waiting.delete(wake);
        resolve();
      };
      const timer = this.#clock.after(timeoutMs, wake);
      for (const signal of signals) signal?.addEventListener("abort", wake);
      waiting.add(wake);
    });
  }

  /** Whoever is woken, and leaves without having seen everything, wakes the next. */
  wakeOne(): void {
    this.news++;
    for (const wake of this.#choosy) wake();
    for (const wake of this.#waiting) return wake();
  }

  wakeAll(): void {
    this.news++;
    for (const wake of [...this.#choosy, ...this.#waiting]) wake();
  }
}
