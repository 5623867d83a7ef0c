/** What a chart counts, which decides the numbers that look round on its scale. */
export type Scale = "any" | "whole" | "bytes" | "seconds";

const SECOND_STEPS = [
  1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200,
];
const DAY_S = 86_400;
const MOST_LEVELS = 4;

/** From zero to the first at or above `peak`. */
export function levelsFor(peak: number, scale: Scale): number[] {
  const step = stepOf(Math.max(peak / MOST_LEVELS, scale === "any" && peak > 0 ? 0 : 1), scale);
  return Array.from({ length: Math.max(1, Math.ceil(peak / step)) + 1 }, (_, at) => at * step);
}

/** Up to `most` round times. */
export function timesBetween(start: number, end: number, most: number): number[] {
  const step = 1000 * stepOf((end - start) / 1000 / Math.max(1, most), "seconds");
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.floor(end / step) - first + 1 }, (_, at) => (first + at) * step);
}

function stepOf(least: number, scale: Scale): number {
  if (scale === "bytes") return 2 ** Math.ceil(Math.log2(least));
  if (scale === "seconds")
    return SECOND_STEPS.find((step) => step >= least) ?? DAY_S * Math.ceil(least / DAY_S);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
}
