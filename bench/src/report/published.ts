import { BenchError } from "../harness/errors.ts";
import type { Comparison, Summary } from "../harness/statistics.ts";

const NUMBER = String.raw`\d[\d,]*(?:\.\d+)?`;
const SUMMARY = new RegExp(`^(${NUMBER})(?: \\((${NUMBER})–(${NUMBER})\\))?$`);
const RATIO = new RegExp(`^(${NUMBER})×$`);
const TARGET = new RegExp(`^([≥≤]) (${NUMBER})×$`);
const VERDICTS = new Map([
  ["yes", true],
  ["**no**", false],
]);

/** A row's comparisons, read back from the lines that `tableLines` wrote. */
export function publishedComparisons(table: string, row: string): Comparison[] {
  return table
    .split("\n")
    .filter((line) => line.startsWith(`| ${row} |`))
    .map(comparisonOf);
}

function comparisonOf(line: string): Comparison {
  const unreadable = (): never => {
    const message = `This line of docs/performance.md cannot be read; mend it, or run its row again: ${line}`;
    throw new BenchError("BENCH_INVALID_ARGUMENT", message);
  };
  const summaryOf = (cell: string): Summary => {
    const [, median, min = median, max = median] = SUMMARY.exec(cell) ?? unreadable();
    return { median: numberOf(median), min: numberOf(min), max: numberOf(max) };
  };
  const cells = line.split("|").map((cell) => cell.trim());
  const [, , measure = "", peer = "", ours = "", theirs = "", ratio = "", goal = "", met = ""] =
    cells;
  const figures = {
    measure,
    peer,
    ours: summaryOf(ours),
    theirs: summaryOf(theirs),
    ratio: numberOf((RATIO.exec(ratio) ?? unreadable())[1]),
  };
  if (goal === "") return { ...figures, target: undefined, met: undefined };
  const [, sign, bound] = TARGET.exec(goal) ?? unreadable();
  return {
    ...figures,
    target: { bound: sign === "≥" ? "at least" : "at most", ratio: numberOf(bound) },
    // Not worked out again: rounding may have carried the ratio across its target.
    met: VERDICTS.get(met) ?? unreadable(),
  };
}

function numberOf(text = ""): number {
  return Number(text.replaceAll(",", ""));
}
