// By the time a batch is synced it has left the processor's caches, and a walk over its records
// then waits for memory at every one. So its keys are hashed as it arrives, and only added later.

import type { KeyIndex } from "@varve/index";
import { RecordCursor } from "@varve/protocol/records";
import type { BatchWrite, PartitionId } from "../../engine.ts";

/** Smaller records share a cache line, so they gain little, and their hashes rival their size. */
const RECORD_BYTES_MIN = 64;
const NUMBERS_PER_KEY = 3;

/** The keys of one batch, as the key index will take them. */
export class HashedKeys {
  readonly #topicId: number;
  readonly #partition: number;
  /** For each key its hash, offset and time. */
  readonly #numbers: number[];
  #added = 0;

  /** Nothing, for a batch that is better read from the log. */
  static of(index: KeyIndex, write: BatchWrite, baseOffset: number): HashedKeys | undefined {
    const { batch, indexing } = write;
    const { bytes, keyedCount, recordCount } = batch;
    // A count of keys also says that the batch is not compressed, and that its framing is sound.
    if (!keyedCount || !indexing.keys || indexing.header !== undefined) return undefined;
    if (bytes.length < recordCount * RECORD_BYTES_MIN) return undefined;
    // Sized at once: growing it would cost more than the hashing.
    // oxlint-disable-next-line unicorn/no-new-array
    const numbers = new Array<number>(keyedCount * NUMBERS_PER_KEY);
    const cursor = new RecordCursor(bytes);
    for (let at = 0; cursor.next();) {
      const { keyStart, keyLength } = cursor;
      if (keyLength < 0) continue;
      numbers[at++] = index.hash(bytes, keyStart, keyStart + keyLength);
      numbers[at++] = baseOffset + cursor.offsetDelta;
      numbers[at++] = cursor.timestamp;
    }
    return new HashedKeys(write, numbers);
  }

  private constructor({ topicId, partition }: PartitionId, numbers: number[]) {
    this.#topicId = topicId;
    this.#partition = partition;
    this.#numbers = numbers;
  }

  get done(): boolean {
    return this.#added === this.#numbers.length;
  }

  /** Adds up to `most` further keys, while the index is writable. Returns how many. */
  addTo(index: KeyIndex, most: number): number {
    const numbers = this.#numbers;
    const from = this.#added;
    const to = Math.min(from + most * NUMBERS_PER_KEY, numbers.length);
    let at = from;
    for (; at < to && index.writable; at += NUMBERS_PER_KEY) {
      const hash = numbers[at] as number;
      index.addHash(
        hash,
        this.#topicId,
        this.#partition,
        numbers[at + 1] as number,
        numbers[at + 2] as number,
      );
    }
    this.#added = at;
    return (at - from) / NUMBERS_PER_KEY;
  }
}
