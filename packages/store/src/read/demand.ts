/** Less than this says nothing of what comes next. */
const SAMPLE_BYTES_MIN = 4 * 1024 * 1024;
/** Also the most by which reading in bulk multiplies what the device has to deliver. */
const SPREAD_MAX = 4;
/** After such a pause, the readers are taken to be others. */
const FORGET_AFTER_MS = 5000;

/** How much of the stretch that a segment's present readers are passing through they take. */
export class Demand {
  #bytes = 0;
  #start = Infinity;
  #end = -Infinity;
  #notedAt = -Infinity;

  /** True of a replay of a busy topic, and not of one partition among many. */
  get dense(): boolean {
    return this.#bytes >= SAMPLE_BYTES_MIN && this.#end - this.#start <= SPREAD_MAX * this.#bytes;
  }

  note(start: number, end: number, nowMs: number): void {
    const goesOn = nowMs - this.#notedAt < FORGET_AFTER_MS;
    this.#bytes = end - start + (goesOn ? this.#bytes : 0);
    this.#start = goesOn ? Math.min(start, this.#start) : start;
    this.#end = goesOn ? Math.max(end, this.#end) : end;
    this.#notedAt = nowMs;
  }
}
