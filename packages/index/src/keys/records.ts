import { RECORD, RECORD_BYTES } from "./format.ts";

const WORDS = RECORD_BYTES / 4;
const HASH = RECORD.hash / 4;
const LINK = RECORD.link / 4;
const TOPIC_ID = RECORD.topicId / 4;
const PARTITION = RECORD.partition / 4;
const DOUBLES = RECORD_BYTES / 8;
const OFFSET = RECORD.offset / 8;
const TIME = RECORD.time / 8;

/**
 * An array of records, laid out as on disk. It takes real memory only as far as it is written.
 * Typed arrays are quicker than a DataView, at the price of needing a little-endian processor.
 */
export class Records {
  readonly bytes: Buffer;
  readonly #words: Int32Array;
  readonly #doubles: Float64Array;

  constructor(length: number) {
    const memory = new ArrayBuffer(length * RECORD_BYTES);
    this.bytes = Buffer.from(memory);
    this.#words = new Int32Array(memory);
    this.#doubles = new Float64Array(memory);
  }

  range(from: number, to: number): Buffer {
    return this.bytes.subarray(from * RECORD_BYTES, to * RECORD_BYTES);
  }

  hash(record: number): number {
    return this.#words[record * WORDS + HASH] ?? 0;
  }

  link(record: number): number {
    return this.#words[record * WORDS + LINK] ?? 0;
  }

  time(record: number): number {
    return this.#doubles[record * DOUBLES + TIME] ?? 0;
  }

  set(
    record: number,
    hash: number,
    link: number,
    topicId: number,
    partition: number,
    offset: number,
    time: number,
  ): void {
    const words = this.#words;
    const doubles = this.#doubles;
    words[record * WORDS + HASH] = hash;
    words[record * WORDS + LINK] = link;
    words[record * WORDS + TOPIC_ID] = topicId;
    words[record * WORDS + PARTITION] = partition;
    doubles[record * DOUBLES + OFFSET] = offset;
    doubles[record * DOUBLES + TIME] = time;
  }

  /** Copies a record to a place in another array, and gives the copy this link. */
  copy(record: number, to: Records, place: number, link: number): void {
    const words = this.#words;
    const doubles = this.#doubles;
    to.set(
      place,
      words[record * WORDS + HASH] ?? 0,
      link,
      words[record * WORDS + TOPIC_ID] ?? 0,
      words[record * WORDS + PARTITION] ?? 0,
      doubles[record * DOUBLES + OFFSET] ?? 0,
      doubles[record * DOUBLES + TIME] ?? 0,
    );
  }
}
