import { BenchError } from "./errors.ts";

/** One measure over several rounds. */
export interface Summary {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

/** A bound on ours divided by theirs. */
export interface Target {
  readonly bound: "at least" | "at most";
  readonly ratio: number;
}

export interface Comparison {
  readonly measure: string;
  readonly peer: string;
  readonly ours: Summary;
  readonly theirs: Summary;
  /** Of the medians. */
  readonly ratio: number;
  readonly target: Target | undefined;
  /** `undefined` where there is no target. */
  readonly met: boolean | undefined;
}

export const atLeast = (ratio: number): Target => ({ bound: "at least", ratio });
export const atMost = (ratio: number): Target => ({ bound: "at most", ratio });

/** Throws on a sample that cannot be a measurement, which a ratio would otherwise hide. */
export function summarise(samples: readonly number[]): Summary {
  if (samples.length === 0 || !samples.every((sample) => Number.isFinite(sample) && sample > 0)) {
    throw new BenchError(
      "BENCH_WRONG_DATA",
      `The samples [${samples.join(", ")}] are no measurement.`,
    );
  }
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1);
  return {
    median: middle.reduce((sum, sample) => sum + sample) / middle.length,
    min: Math.min(...samples),
    max: Math.max(...samples),
  };
}

export function compare(given: {
  readonly measure: string;
  readonly peer: string;
  readonly ours: readonly number[];
  readonly theirs: readonly number[];
  readonly target?: Target | undefined;
}): Comparison {
  const { measure, peer, target } = given;
  const ours = summarise(given.ours);
  const theirs = summarise(given.theirs);
  const ratio = ours.median / theirs.median;
  const met =
    target && (target.bound === "at least" ? ratio >= target.ratio : ratio <= target.ratio);
  return { measure, peer, ours, theirs, ratio, target, met };
}

/** The candidates by their median rate, highest first. */
export function fastestFirst<T>(
  candidates: Iterable<T>,
  rates: (candidate: T) => number[],
): [T, ...T[]] {
  const median = (candidate: T): number => summarise(rates(candidate)).median;
  const [first, ...rest] = [...candidates].sort((a, b) => median(b) - median(a));
  if (first === undefined) throw new BenchError("BENCH_WRONG_DATA", "No candidate has a figure.");
  return [first, ...rest];
}
