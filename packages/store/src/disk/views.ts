import type { Region } from "./mappers.ts";

const WINDOW_BYTES = 16 * 1024 * 1024;
/** A window is made once this much of it has been asked for. */
const WINDOW_FROM_BYTES = WINDOW_BYTES / 16;

/**
 * V8 counts each new buffer's length towards its next full collection. So a sparse reader gets
 * buffers of just its bytes, and a busy part of a file gets one that all its readers share.
 */
export class Views {
  readonly #region: Region;
  /** By window: its buffer, or until it has one, the bytes asked for. */
  readonly #windows: (Buffer | number)[] = [];

  constructor(region: Region) {
    this.#region = region;
  }

  of(start: number, end: number): Buffer {
    const region = this.#region;
    if (!(start >= 0 && start <= end && end <= region.length)) {
      throw new RangeError(`Bytes ${start} to ${end} lie outside the mapping.`);
    }
    const index = Math.floor(start / WINDOW_BYTES);
    const from = index * WINDOW_BYTES;
    const to = Math.min(from + WINDOW_BYTES, region.length);
    if (end > to) return region.view(start, end);
    let window = this.#windows[index] ?? 0;
    if (typeof window === "number") {
      const asked = (this.#windows[index] = window + end - start);
      if (asked < WINDOW_FROM_BYTES) return region.view(start, end);
      window = this.#windows[index] = region.view(from, to);
    }
    return window.subarray(start - from, end - from);
  }
}
