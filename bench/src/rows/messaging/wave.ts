import { wrongData } from "../../harness/errors.ts";

/** Timers are scattered within blocks of so many. A larger wave is a whole number of them. */
export const BLOCK = 50_000;
/** About a block over the golden ratio. It has no factor in common with any count in use. */
export const STRIDE = 30_901;

/** Timers that are due evenly over a window. Times are epoch milliseconds. */
export interface Wave {
  readonly count: number;
  readonly startAt: number;
  readonly windowMs: number;
  /** No more are scheduled after this. */
  readonly stopAt: number;
}

/** Block follows block, so that a wave that is cut short is as dense as a whole one. */
export function dueAt({ count, startAt, windowMs }: Wave, number: number): number {
  const block = Math.min(BLOCK, count);
  const place = number - (number % block) + ((number * STRIDE) % block);
  return startAt + Math.floor((place * windowMs) / count);
}

export interface Lateness {
  readonly p99: number;
  readonly early: number;
  readonly missing: number;
}

/** A timer that has not come counts as coming at `endedAt`, so that `p99` is then a lower bound. */
export function latenessOf(
  wave: Wave,
  arrivals: Float64Array,
  scheduled: number,
  endedAt: number,
): Lateness {
  if (arrivals.subarray(scheduled).some(Boolean)) throw wrongData("a timer came that nobody set");
  let [early, missing] = [0, 0];
  const lateness = arrivals.subarray(0, scheduled).map((arrival, number) => {
    if (arrival === 0) missing++;
    else if (arrival < dueAt(wave, number)) early++;
    return (arrival || endedAt) - dueAt(wave, number);
  });
  return { p99: lateness.sort()[Math.ceil(0.99 * scheduled) - 1] ?? Number.NaN, early, missing };
}
