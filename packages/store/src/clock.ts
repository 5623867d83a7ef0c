/** Time, injected so that tests can move it. */
export interface Clock {
  /** Milliseconds since the Unix epoch. For what is stored; it may jump. */
  now(): number;
  /** Milliseconds from an arbitrary start. For durations; it never jumps. */
  monotonic(): number;
  /** Calls `action` once, after `delayMs` of monotonic time. */
  after(delayMs: number, action: () => void, options?: TimerOptions): Timer;
}

export interface TimerOptions {
  /** Housekeeping that should not keep the process alive. */
  readonly background?: boolean;
}

export interface Timer {
  cancel(): void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(delayMs, action, options) {
    const timeout = setTimeout(action, delayMs);
    if (options?.background) timeout.unref();
    return { cancel: () => clearTimeout(timeout) };
  },
};
