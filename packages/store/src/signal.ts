/** Wakes whoever waits for something to change. They look for themselves at what did. */
export class Signal {
  readonly #waiters = new Set<() => void>();

  /** Resolves at the next `notify`, or when `abort` fires. */
  next(abort?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      if (abort?.aborted) return resolve();
      const wake = (): void => {
        this.#waiters.delete(wake);
        abort?.removeEventListener("abort", wake);
        resolve();
      };
      // First, so that a signal that is none fails its own caller, and not the one who notifies.
      abort?.addEventListener("abort", wake);
      this.#waiters.add(wake);
    });
  }

  notify(): void {
    for (const wake of this.#waiters) wake();
  }
}
