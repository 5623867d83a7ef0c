import { viewOf } from "../bytes.ts";
import { RECORD, RECORD_BYTES, type Shape } from "./format.ts";
import { bucketOf } from "./hash.ts";

const NONE = -1;

/** The entries of one file while it fills: records in the order added, chained by bucket. */
export class Table {
  number = 0;
  count = 0;
  /** Takes real memory only as far as it has been filled. */
  readonly records: Buffer;
  readonly view: DataView;
  /** How many records each bucket has. */
  readonly sizes: Int32Array;
  readonly #heads: Int32Array;

  constructor({ entriesPerFile, buckets }: Shape) {
    this.records = Buffer.allocUnsafeSlow(entriesPerFile * RECORD_BYTES);
    this.view = viewOf(this.records);
    this.sizes = new Int32Array(buckets);
    this.#heads = new Int32Array(buckets);
  }

  get bytes(): number {
    return this.count * RECORD_BYTES + this.sizes.byteLength + this.#heads.byteLength;
  }

  start(number: number): this {
    this.number = number;
    this.count = 0;
    this.sizes.fill(0);
    this.#heads.fill(NONE);
    return this;
  }

  add(hash: number, topicId: number, partition: number, offset: number, time: number): void {
    const { view } = this;
    const at = this.count * RECORD_BYTES;
    view.setInt32(at + RECORD.hash, hash, true);
    view.setInt32(at + RECORD.link, this.#chain(hash), true);
    view.setUint32(at + RECORD.topicId, topicId, true);
    view.setUint32(at + RECORD.partition, partition, true);
    view.setFloat64(at + RECORD.offset, offset, true);
    view.setFloat64(at + RECORD.time, time, true);
  }

  /** Takes in the records up to `count`, which were read straight into `records`. */
  adopt(count: number): void {
    while (this.count < count) this.#chain(this.hashAt(this.count));
  }

  hashAt(record: number): number {
    return this.view.getInt32(record * RECORD_BYTES + RECORD.hash, true);
  }

  /** Copies the records with this hash, in the form of a file's bucket. */
  bucket(hash: number): Buffer {
    const found: number[] = [];
    let record = this.#heads[bucketOf(hash, this.#heads.length)] ?? NONE;
    for (
      ;
      record !== NONE;
      record = this.view.getInt32(record * RECORD_BYTES + RECORD.link, true)
    ) {
      if (this.hashAt(record) === hash) found.push(record);
    }
    const bucket = Buffer.allocUnsafe(found.length * RECORD_BYTES);
    const view = viewOf(bucket);
    found.reverse().forEach((number, i) => this.copy(number, view, i * RECORD_BYTES));
    return bucket;
  }

  /** Copies a record, with its own number for its link. */
  copy(record: number, to: DataView, at: number): void {
    const { view } = this;
    const from = record * RECORD_BYTES;
    to.setInt32(at + RECORD.hash, view.getInt32(from + RECORD.hash, true), true);
    to.setInt32(at + RECORD.link, record, true);
    to.setInt32(at + RECORD.topicId, view.getInt32(from + RECORD.topicId, true), true);
    to.setInt32(at + RECORD.partition, view.getInt32(from + RECORD.partition, true), true);
    to.setFloat64(at + RECORD.offset, view.getFloat64(from + RECORD.offset, true), true);
    to.setFloat64(at + RECORD.time, view.getFloat64(from + RECORD.time, true), true);
  }

  /** Makes the next record its bucket's newest, and returns the one that was. */
  #chain(hash: number): number {
    const bucket = bucketOf(hash, this.#heads.length);
    const previous = this.#heads[bucket] ?? NONE;
    this.#heads[bucket] = this.count++;
    this.sizes[bucket] = (this.sizes[bucket] ?? 0) + 1;
    return previous;
  }
}
