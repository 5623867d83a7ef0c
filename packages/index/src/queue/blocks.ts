import type { Change, OrderedIndex } from "../ordered/types.ts";
import { decodeBlock, encodeBlock } from "./block-format.ts";
import { BLOCK_ENTRIES, readEntries, endOf, ENTRY_BYTES, writeEntry } from "./entry.ts";
import type { QueueKeys } from "./keys.ts";
import { encodeSummary, type Partition } from "./partition.ts";
import type { PartitionId, QueueEntry } from "./types.ts";

/**
 * Bounds both the tails' memory (10 MiB) and the time it takes to flush them. Beyond it, a producer
 * that goes round its partitions makes a block of every entry.
 */
const TAILS_MAX = 4096;
const BLOCKS_PER_READ_MAX = 256;

/** A partition's entries: blocks in the index, and then a tail in memory. */
export class Blocks {
  readonly #index: OrderedIndex;
  readonly #keys: QueueKeys;
  readonly #withTail = new Set<Partition>();
  readonly #spareTails: Buffer[] = [];

  constructor(index: OrderedIndex, keys: QueueKeys) {
    this.#index = index;
    this.#keys = keys;
  }

  /** Does all that may fail in an append, so that `append` itself cannot. */
  makeRoom(partition: Partition): void {
    if (partition.tailCount === BLOCK_ENTRIES) this.flush(partition);
    else if (!partition.tail && this.#withTail.size >= TAILS_MAX) this.flushAll();
  }

  append(partition: Partition, entry: QueueEntry): void {
    if (!partition.tail) {
      partition.tail = this.#spareTails.pop() ?? Buffer.alloc(BLOCK_ENTRIES * ENTRY_BYTES);
      this.#withTail.add(partition);
    }
    writeEntry(partition.tail, partition.tailCount++, entry);
  }

  /** Makes the tail a block, however short: adding to an old block would mean reading it. */
  flush(partition: Partition): void {
    const { tail } = partition;
    if (!tail) return;
    this.#index.write([
      ...this.replace(partition, [], readEntries(tail, partition.tailCount)),
      { key: this.#keys.summary(partition), value: encodeSummary(partition) },
    ]);
    partition.tail = undefined;
    partition.tailCount = 0;
    this.#spareTails.push(tail);
    this.#withTail.delete(partition);
  }

  flushAll(): void {
    for (const partition of this.#withTail) this.flush(partition);
  }

  /**
   * Shows `visit` each entry that ends after `offset`, in order, until it returns false. Appends
   * and flushes may go on meanwhile.
   */
  async walk(
    partition: Partition,
    offset: number,
    visit: (entry: QueueEntry) => boolean,
  ): Promise<void> {
    const show = (entries: readonly QueueEntry[]): boolean =>
      entries.every((entry) => {
        if (endOf(entry) <= offset) return true;
        offset = endOf(entry);
        return visit(entry);
      });
    // Most readers want one block, and a second might lie in another page.
    for (let limit = 1; offset < partition.storedEnd;) {
      const { storedEnd } = partition;
      const { entries, more } = await this.#index.range({
        ...this.#after(partition, offset),
        limit,
      });
      if (!entries.every(({ value }) => show(decodeBlock(value)))) return;
      if (!more) offset = Math.max(offset, storedEnd);
      limit = Math.min(limit * 4, BLOCKS_PER_READ_MAX);
    }
    if (partition.tail) show(readEntries(partition.tail, partition.tailCount, offset));
  }

  /** The first stored blocks that end after `offset`, whole. */
  async load(id: PartitionId, offset: number, limit: number): Promise<QueueEntry[][]> {
    const { entries } = await this.#index.range({ ...this.#after(id, offset), limit });
    return entries.map(({ value }) => decodeBlock(value));
  }

  /** The changes that put other entries, or none, in a block's place. */
  replace(id: PartitionId, block: readonly QueueEntry[], entries: QueueEntry[]): Change[] {
    const half = entries.length > BLOCK_ENTRIES ? entries.length >> 1 : 0;
    return [block, entries.slice(0, half), entries.slice(half)].flatMap((part) => {
      const last = part.at(-1);
      if (!last) return [];
      const value = part === block ? undefined : encodeBlock(part);
      return { key: this.#keys.block(id, endOf(last)), value };
    });
  }

  #after(id: PartitionId, offset: number): { gt: Buffer; lte: Buffer } {
    return { gt: this.#keys.block(id, offset), lte: this.#keys.block(id, Number.MAX_SAFE_INTEGER) };
  }
}
