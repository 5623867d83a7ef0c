import type { ByteRange } from "../disk/disk.ts";
import type { Segment } from "./segment.ts";

/** The segments that exist, in order. There may be gaps between them. */
export class SegmentTable {
  readonly #segments: Segment[];

  constructor(segments: readonly Segment[]) {
    this.#segments = segments.toSorted((a, b) => a.start - b.start);
  }

  get all(): readonly Segment[] {
    return this.#segments;
  }

  at(position: number): Segment | undefined {
    const segment = this.atOrAfter(position);
    return segment && segment.start <= position ? segment : undefined;
  }

  atOrAfter(position: number): Segment | undefined {
    return this.#segments[this.#indexFrom(position)];
  }

  /** Those that hold any position from `start` up to `end`. */
  within({ start, end }: ByteRange): Segment[] {
    if (start >= end) return [];
    const candidates = this.#segments.slice(this.#indexFrom(start), this.#indexFrom(end) + 1);
    return candidates.filter((segment) => segment.start < end);
  }

  add(segment: Segment): void {
    this.#segments.splice(this.#indexFrom(segment.start), 0, segment);
  }

  remove(segment: Segment): void {
    const index = this.#indexFrom(segment.start);
    if (this.#segments[index] === segment) this.#segments.splice(index, 1);
  }

  /** The index of the first segment that ends after `position`. */
  #indexFrom(position: number): number {
    let low = 0;
    for (let high = this.#segments.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((this.#segments[middle]?.end ?? Infinity) <= position) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
