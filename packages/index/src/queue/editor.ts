import { invalid } from "../errors.ts";
import type { Change, OrderedIndex } from "../ordered/types.ts";
import type { Blocks } from "./blocks.ts";
import { BLOCK_ENTRIES, endOf } from "./entry.ts";
import type { QueueKeys } from "./keys.ts";
import {
  encodeSummary,
  NO_TIME,
  type Partition,
  type Partitions,
  type Summary,
} from "./partition.ts";
import { recordTime, type TimeSpans } from "./time-spans.ts";
import type { Applied, PutResult, QueueEntry, TrimResult } from "./types.ts";

/** The last block read may take a step past this, to at most 4,096 entries. */
const TRIM_ENTRIES = 4096 - BLOCK_ENTRIES;

/**
 * Changes entries that are already in the queue, one change at a time. Each first moves the
 * entries it concerns out of the tail, into blocks that appends never touch. It then reads what
 * it needs, and lands in a single synchronous step.
 */
export class Editor {
  readonly #index: OrderedIndex;
  readonly #keys: QueueKeys;
  readonly #partitions: Partitions;
  readonly #blocks: Blocks;
  readonly #spans: TimeSpans;
  /** The partition of the latest change, and what was appended to it since that began. */
  #watched: Partition | undefined;
  #appendedFrom = Infinity;
  #appendedMax = NO_TIME;

  constructor(
    index: OrderedIndex,
    keys: QueueKeys,
    partitions: Partitions,
    blocks: Blocks,
    spans: TimeSpans,
  ) {
    this.#index = index;
    this.#keys = keys;
    this.#partitions = partitions;
    this.#blocks = blocks;
    this.#spans = spans;
  }

  noteAppend(partition: Partition, entry: QueueEntry): void {
    if (partition !== this.#watched) return;
    this.#appendedFrom = Math.min(this.#appendedFrom, entry.baseOffset);
    this.#appendedMax = Math.max(this.#appendedMax, entry.maxTimestamp);
  }

  create(partition: Partition, offset: number): void {
    this.#land(partition, { ...partition.summary(), start: offset, next: offset }, []);
    this.#partitions.add(partition);
  }

  async put(
    partition: Partition,
    entry: QueueEntry,
    applied: Applied<PutResult> | undefined,
  ): Promise<PutResult> {
    if (endOf(entry) <= partition.start)
      return tell(applied, { stored: false, replaced: undefined });
    const block = await this.#blockAt(partition, entry.baseOffset, endOf(entry));
    const met = block.find((other) => endOf(other) > entry.baseOffset);
    const replaced = met?.baseOffset === entry.baseOffset ? met : undefined;
    const land = await this.#swap(partition, block, replaced, entry);
    const room = replaced
      ? endOf(replaced)
      : Math.min(met?.baseOffset ?? Infinity, this.#appendedFrom);
    if (endOf(entry) > room) {
      throw invalid(
        `Offsets ${entry.baseOffset} to ${endOf(entry) - 1} overlap another entry of partition ` +
          `${partition.partition} of topic ${partition.topicId}. Remove that one first.`,
      );
    }
    land();
    return tell(applied, { stored: true, replaced });
  }

  async change(
    partition: Partition,
    baseOffset: number,
    change: (old: QueueEntry) => QueueEntry | undefined,
    applied: Applied<QueueEntry | undefined> | undefined,
  ): Promise<QueueEntry | undefined> {
    const block = await this.#blockAt(partition, baseOffset, baseOffset + 1);
    const old = block.find((entry) => entry.baseOffset === baseOffset);
    if (old) (await this.#swap(partition, block, old, change(old)))();
    return tell(applied, old);
  }

  async trim(
    partition: Partition,
    target: number | "all",
    applied: Applied<TrimResult> | undefined,
  ): Promise<TrimResult> {
    const offset = target === "all" ? partition.next : Math.max(target, partition.start);
    const reachable = Math.min(offset, partition.next);
    this.#begin(partition, reachable);
    const { dropped, changes, firstKept, more } = await this.#dropBelow(partition, reachable);
    const last = dropped.at(-1);
    let start = more && last ? endOf(last) : reachable;
    const forgetting = target === "all" && !more;
    const spans = await this.#spans.trimming(
      partition,
      forgetting ? Number.MAX_SAFE_INTEGER : Math.min(start, firstKept),
    );
    const greatest = await this.#greatestWithout(partition, dropped, (e) => endOf(e) > start);

    // Entries appended meanwhile are the next step's business, and so are the spans they closed.
    const overtaken = this.#appendedFrom < (target === "all" ? Infinity : offset);
    const done = !more && !spans.more && !overtaken;
    if (!(forgetting && overtaken)) changes.push(...spans.changes);
    if (done) start = offset;
    if (done && forgetting) {
      this.#index.write([...changes, { key: this.#keys.summary(partition), value: undefined }]);
      this.#partitions.delete(partition);
    } else {
      const summary = this.#without(partition, dropped, greatest);
      this.#land(partition, { ...summary, start, next: Math.max(summary.next, start) }, changes);
    }
    return tell(applied, { dropped, done });
  }

  #begin(partition: Partition, endOffset: number): void {
    if (endOffset > partition.storedEnd) this.#blocks.flush(partition);
    this.#watched = partition;
    this.#appendedFrom = Infinity;
    this.#appendedMax = NO_TIME;
  }

  /** Begins a change to the offsets `[from, to)`, and reads the block they belong in. */
  async #blockAt(partition: Partition, from: number, to: number): Promise<QueueEntry[]> {
    this.#begin(partition, to);
    const [block = []] = await this.#blocks.load(partition, from, 1);
    return block;
  }

  /** Reads what it takes to put one entry in another's place, and returns the step that does it. */
  async #swap(
    partition: Partition,
    block: readonly QueueEntry[],
    old: QueueEntry | undefined,
    entry: QueueEntry | undefined,
  ): Promise<() => void> {
    const gone = old ? [old] : [];
    const lowers = old && (entry?.maxTimestamp ?? NO_TIME) < old.maxTimestamp;
    const raises = entry && entry.maxTimestamp > (old?.maxTimestamp ?? NO_TIME);
    const greatest = lowers
      ? await this.#greatestWithout(partition, gone, (e) => e.baseOffset !== old.baseOffset)
      : undefined;
    const raising = raises ? await this.#spans.raising(partition, entry) : undefined;
    return () => {
      const summary = this.#without(partition, gone, greatest);
      const entries = block.filter((other) => other !== old);
      const changes = raising?.() ?? [];
      if (entry) {
        entries.push(entry);
        entries.sort((a, b) => a.baseOffset - b.baseOffset);
        changes.push(...this.#spans.closing(partition, entry.baseOffset));
        recordTime(summary, entry);
        summary.entries++;
        summary.payloadBytes += entry.payloadBytes;
        summary.next = Math.max(summary.next, endOf(entry));
      }
      changes.push(...this.#blocks.replace(partition, block, entries));
      this.#land(partition, summary, changes);
    };
  }

  /** One step's worth of the entries that end at or before an offset. */
  async #dropBelow(
    partition: Partition,
    offset: number,
  ): Promise<{ dropped: QueueEntry[]; changes: Change[]; firstKept: number; more: boolean }> {
    const dropped: QueueEntry[] = [];
    const changes: Change[] = [];
    for (let from = partition.start, limit = 2; dropped.length < TRIM_ENTRIES; limit *= 4) {
      const room = Math.ceil((TRIM_ENTRIES - dropped.length) / BLOCK_ENTRIES);
      const blocks = await this.#blocks.load(partition, from, Math.min(limit, room));
      if (blocks.length === 0) return { dropped, changes, firstKept: Infinity, more: false };
      for (const block of blocks) {
        const below = block.filter((entry) => endOf(entry) <= offset);
        const kept = block.slice(below.length);
        if (below.length > 0) changes.push(...this.#blocks.replace(partition, block, kept));
        dropped.push(...below);
        if (kept[0]) return { dropped, changes, firstKept: kept[0].baseOffset, more: false };
        from = Math.max(...below.map(endOf));
      }
    }
    return { dropped, changes, firstKept: Infinity, more: true };
  }

  /** The greatest timestamp of the entries that stay, if the present one is among those that go. */
  async #greatestWithout(
    partition: Partition,
    gone: readonly QueueEntry[],
    stays: (entry: QueueEntry) => boolean,
  ): Promise<number | undefined> {
    if (gone.every((entry) => entry.maxTimestamp < partition.maxTimestamp)) return undefined;
    return gone.length === partition.entries ? NO_TIME : this.#spans.greatest(partition, stays);
  }

  #without(partition: Partition, gone: readonly QueueEntry[], greatest?: number): Summary {
    const summary = partition.summary();
    summary.entries -= gone.length;
    for (const entry of gone) summary.payloadBytes -= entry.payloadBytes;
    if (greatest !== undefined) summary.maxTimestamp = Math.max(greatest, this.#appendedMax);
    return summary;
  }

  /** The index may refuse the write, so memory changes only after it. */
  #land(partition: Partition, summary: Summary, changes: readonly Change[]): void {
    const key = this.#keys.summary(partition);
    this.#index.write([...changes, { key, value: encodeSummary(summary) }]);
    Object.assign(partition, summary);
  }
}

export function tell<Result>(applied: Applied<Result> | undefined, result: Result): Result {
  applied?.(result);
  return result;
}
