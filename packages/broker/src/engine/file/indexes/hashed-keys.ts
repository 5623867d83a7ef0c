// By the time a batch is synced it has left the processor's caches, and a walk over its records
// then waits for memory at every one. So its keys are hashed as it arrives, and only added later.

import type { KeyIndex } from "@varve/index";
import { ProtocolError, readBatchHeader, RecordCursor } from "@varve/protocol/records";
import type { BatchWrite, PartitionId } from "../../engine.ts";
import type { BatchEntry } from "../entries.ts";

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
    const { bytes, keyedCount, recordCount } = write.batch;
    // A count of keys also says that the batch is not compressed, and that its framing is sound.
    if (!keyedCount || !isWorthHashing(write, bytes, recordCount)) return undefined;
    return new HashedKeys(write, hashAll(index, bytes, keyedCount, baseOffset));
  }

  /** The same for a batch that a replay has at hand, which spares reading it again. */
  static ofStored(index: KeyIndex, entry: BatchEntry): HashedKeys | undefined {
    const { bytes } = entry;
    try {
      const { baseOffset, compression, recordCount } = readBatchHeader(bytes);
      if (compression !== "none" || !isWorthHashing(entry, bytes, recordCount)) return undefined;
      return new HashedKeys(entry, hashAll(index, bytes, recordCount, baseOffset));
    } catch (error) {
      // The indexer reports a batch that cannot be read.
      if (error instanceof ProtocolError) return undefined;
      throw error;
    }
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

function isWorthHashing(
  { indexing }: BatchWrite | BatchEntry,
  bytes: Buffer,
  records: number,
): boolean {
  return (
    indexing.keys && indexing.header === undefined && bytes.length >= records * RECORD_BYTES_MIN
  );
}

function hashAll(index: KeyIndex, bytes: Buffer, keysMax: number, baseOffset: number): number[] {
  // Sized at once: growing it would cost more than the hashing.
  // oxlint-disable-next-line unicorn/no-new-array
  const numbers = new Array<number>(keysMax * NUMBERS_PER_KEY);
  const cursor = new RecordCursor(bytes);
  let at = 0;
  while (cursor.next()) {
    const { keyStart, keyLength } = cursor;
    if (keyLength < 0) continue;
    numbers[at++] = index.hash(bytes, keyStart, keyStart + keyLength);
    numbers[at++] = baseOffset + cursor.offsetDelta;
    numbers[at++] = cursor.timestamp;
  }
  if (at < numbers.length) numbers.length = at;
  return numbers;
}
