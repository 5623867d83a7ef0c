import type { ByteRange } from "../disk/disk.ts";

/** The same positions, in order and in as few ranges as possible. */
export function merged(ranges: readonly ByteRange[]): ByteRange[] {
  const result: ByteRange[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || last.end < start) result.push({ start, end });
    else result[result.length - 1] = { start: last.start, end: Math.max(last.end, end) };
  }
  return result;
}

/** The parts of `whole` that none of `covered` reaches. */
export function uncovered(whole: ByteRange, covered: readonly ByteRange[]): ByteRange[] {
  const result: ByteRange[] = [];
  let start = whole.start;
  for (const range of merged(covered)) {
    const end = Math.min(range.start, whole.end);
    if (start < end) result.push({ start, end });
    start = Math.max(start, range.end);
  }
  return start < whole.end ? [...result, { start, end: whole.end }] : result;
}

/** The parts of `ranges` below `end`. */
export function below<R extends ByteRange>(ranges: readonly R[], end: number): R[] {
  return ranges
    .filter((range) => range.start < end)
    .map((range) => ({ ...range, end: Math.min(range.end, end) }));
}

export function contains(range: ByteRange, position: number): boolean {
  return range.start <= position && position < range.end;
}
