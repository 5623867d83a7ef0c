import { RECORD_BYTES, type Shape, SLICE_BYTES } from "./format.ts";
import { bucketOf } from "./hash.ts";
import { Records } from "./records.ts";

/** Few enough to be sorted within the processor's second cache. */
export const RUN_RECORDS = SLICE_BYTES / RECORD_BYTES;
const NONE = -1;

/**
 * The entries of one file, in memory. While it fills, they lie in the order added, chained by
 * bucket. Once it is full, they are sorted by bucket a run at a time, and can be found throughout.
 */
export class Table {
  number = 0;
  count = 0;
  /** Of the records sorted so far. */
  minTime = Infinity;
  maxTime = -Infinity;
  readonly records: Records;
  /** How many of the records sorted so far each bucket has. */
  readonly sizes: Int32Array;
  readonly #heads: Int32Array;
  #sortedCount = 0;

  constructor({ entriesPerFile, buckets }: Shape) {
    this.records = new Records(entriesPerFile);
    this.sizes = new Int32Array(buckets);
    this.#heads = new Int32Array(buckets);
  }

  get bytes(): number {
    return this.count * RECORD_BYTES + this.sizes.byteLength + this.#heads.byteLength;
  }

  get sorted(): boolean {
    return this.#sortedCount === this.count;
  }

  start(number: number): this {
    this.number = number;
    this.count = this.#sortedCount = 0;
    this.minTime = Infinity;
    this.maxTime = -Infinity;
    this.sizes.fill(0);
    this.#heads.fill(NONE);
    return this;
  }

  add(hash: number, topicId: number, partition: number, offset: number, time: number): void {
    const record = this.count;
    this.records.set(record, hash, this.#chain(hash), topicId, partition, offset, time);
  }

  /** Takes in the records up to `count`, which were read straight into `records`. */
  adopt(count: number): void {
    while (this.count < count) this.#chain(this.records.hash(this.count));
  }

  /**
   * A counting sort of the next run, after which each record's link is its number in the order
   * added. It overwrites `scratch`, which holds a run, and `places`, which has one for each bucket.
   */
  sortRun(scratch: Records, places: Int32Array): void {
    const { records } = this;
    const from = this.#sortedCount;
    const to = Math.min(from + RUN_RECORDS, this.count);
    this.#survey(from, to, places);
    for (let record = from; record < to; record++) {
      const bucket = bucketOf(records.hash(record), places.length);
      const place = places[bucket] ?? 0;
      places[bucket] = place + 1;
      records.copy(record, scratch, place, record);
    }
    records.range(from, to).set(scratch.range(0, to - from));
    this.#sortedCount = to;
  }

  /** Copies the records with this hash, in the form of a file's bucket. */
  bucket(hash: number): Buffer {
    const { records } = this;
    const found = [...this.#inRuns(hash), ...[...this.#inChain(hash)].reverse()];
    const bucket = new Records(found.length);
    found.forEach((record, place) => {
      records.copy(
        record,
        bucket,
        place,
        record < this.#sortedCount ? records.link(record) : record,
      );
    });
    return bucket.bytes;
  }

  /** Makes the next record its bucket's newest, and returns the one that was. */
  #chain(hash: number): number {
    const bucket = bucketOf(hash, this.#heads.length);
    const previous = this.#heads[bucket] ?? NONE;
    this.#heads[bucket] = this.count++;
    return previous;
  }

  /** Notes a run's times and sizes, and where in it each bucket will start. */
  #survey(from: number, to: number, places: Int32Array): void {
    const { records, sizes } = this;
    let { minTime, maxTime } = this;
    places.fill(0);
    for (let record = from; record < to; record++) {
      const bucket = bucketOf(records.hash(record), places.length);
      places[bucket] = (places[bucket] ?? 0) + 1;
      const time = records.time(record);
      if (time < minTime) minTime = time;
      if (time > maxTime) maxTime = time;
    }
    this.minTime = minTime;
    this.maxTime = maxTime;
    for (let bucket = 0, first = 0; bucket < places.length; bucket++) {
      const size = places[bucket] ?? 0;
      sizes[bucket] = (sizes[bucket] ?? 0) + size;
      places[bucket] = first;
      first += size;
    }
  }

  /** The sorted records with this hash, oldest first. */
  *#inRuns(hash: number): Generator<number> {
    const bucket = bucketOf(hash, this.#heads.length);
    const bucketAt = (record: number): number =>
      bucketOf(this.records.hash(record), this.#heads.length);
    for (let from = 0; from < this.#sortedCount; from += RUN_RECORDS) {
      const end = Math.min(from + RUN_RECORDS, this.#sortedCount);
      let record = from;
      for (let high = end; record < high;) {
        const middle = (record + high) >>> 1;
        if (bucketAt(middle) < bucket) record = middle + 1;
        else high = middle;
      }
      for (; record < end && bucketAt(record) === bucket; record++) {
        if (this.records.hash(record) === hash) yield record;
      }
    }
  }

  /** The others with this hash, newest first. */
  *#inChain(hash: number): Generator<number> {
    let record = this.#heads[bucketOf(hash, this.#heads.length)] ?? NONE;
    for (; record >= this.#sortedCount; record = this.records.link(record)) {
      if (this.records.hash(record) === hash) yield record;
    }
  }
}
