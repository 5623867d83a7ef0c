/** Beyond this, writing a range twice costs more than it saves. */
const SMALL_WRITE_BYTES = 32 * 1024;
const AHEAD_BYTES_MAX = 1024 * 1024;
/** Twice what is needed, to fill a huge page. */
export const PRIMER_BYTES: number = 2 * AHEAD_BYTES_MAX;

/**
 * The first write to an allocated block also changes the file's metadata, which its sync must then
 * store too. So a run of small direct writes now and then carries zeros for the blocks ahead, and
 * pays once for many. It never looks further ahead than the run is long, which bounds the waste.
 */
export class Primer {
  readonly #zeros: Buffer;
  #runBytes = 0;
  #primedTo = 0;

  constructor(zeros: Buffer) {
    this.#zeros = zeros;
  }

  /** What to add to the write from `start` to `end`, reaching no further than `limit`. */
  zerosAfter(start: number, end: number, limit: number): Buffer | undefined {
    const bytes = Math.min(this.#runAfter(end - start), AHEAD_BYTES_MAX, limit - end);
    return end <= this.#primedTo || bytes <= 0 ? undefined : this.#zeros.subarray(0, bytes);
  }

  /** That write has begun, and with its zeros it ends at `reach`. */
  wrote(start: number, end: number, reach: number): void {
    this.#runBytes = this.#runAfter(end - start);
    this.#primedTo = Math.max(this.#primedTo, reach);
  }

  #runAfter(bytes: number): number {
    return bytes <= SMALL_WRITE_BYTES ? this.#runBytes + bytes : 0;
  }
}
