import type { Change, OrderedIndex } from "../ordered/types.ts";
import type { Blocks } from "./blocks.ts";
import { endOf } from "./entry.ts";
import type { QueueKeys } from "./keys.ts";
import { NO_TIME, type Partition, type Summary } from "./partition.ts";
import type { PartitionId, QueueEntry } from "./types.ts";

/** Base offsets are grouped in narrow spans, and those in wide ones. */
const NARROW = { level: 0, offsets: 2 ** 12, open: "narrowMax" } as const;
const WIDE = { level: 1, offsets: 2 ** 22, open: "wideMax" } as const;
const LEVELS = [NARROW, WIDE] as const;
type Level = (typeof LEVELS)[number];

const NO_CHANGES: readonly Change[] = [];
const SPANS_PER_TRIM = 1024;

/** The base offsets `[from, to)`, and a timestamp that none of their entries exceeds. */
interface Span {
  readonly from: number;
  readonly to: number;
  readonly max: number;
}

/**
 * The greatest timestamp in each span of offsets, so that a search by time skips whole spans
 * however disordered the timestamps are. The last span of each level is open, and lives in the
 * partition's summary. A span's figure is never lowered: one too high costs a look, nothing more.
 */
export class TimeSpans {
  readonly #index: OrderedIndex;
  readonly #keys: QueueKeys;
  readonly #blocks: Blocks;

  constructor(index: OrderedIndex, keys: QueueKeys, blocks: Blocks) {
    this.#index = index;
    this.#keys = keys;
    this.#blocks = blocks;
  }

  /** The changes that store the open spans which an entry at this base offset leaves behind. */
  closing(partition: Partition, baseOffset: number): readonly Change[] {
    if (spanOf(baseOffset, NARROW) <= spanOf(partition.lastBase, NARROW)) return NO_CHANGES;
    return LEVELS.flatMap((level) => {
      const open = spanOf(partition.lastBase, level);
      const max = partition[level.open];
      if (spanOf(baseOffset, level) === open || max === NO_TIME) return [];
      return this.#change(partition, level, open, max);
    });
  }

  /**
   * Reads what it takes to record an entry among older ones. The function returned gives the
   * changes, and is to be called at the last moment, since appends may close spans meanwhile.
   */
  async raising(partition: Partition, entry: QueueEntry): Promise<() => Change[]> {
    const { baseOffset, maxTimestamp } = entry;
    const isClosed = (level: Level): boolean =>
      spanOf(baseOffset, level) < spanOf(partition.lastBase, level);
    const stored = new Map<Level, number>();
    for (const level of LEVELS) {
      if (!isClosed(level)) continue;
      const key = this.#keys.span(partition, level.level, spanOf(baseOffset, level));
      stored.set(level, (await this.#index.get(key))?.readDoubleLE() ?? NO_TIME);
    }
    return () =>
      LEVELS.filter(isClosed).flatMap((level) => {
        // A span that closed since holds nothing above the partition's greatest.
        const max = Math.max(maxTimestamp, stored.get(level) ?? partition.maxTimestamp);
        if (max === stored.get(level)) return [];
        return this.#change(partition, level, spanOf(baseOffset, level), max);
      });
  }

  /** The changes that delete spans wholly below an offset: all of them unless there are `more`. */
  async trimming(id: PartitionId, offset: number): Promise<{ changes: Change[]; more: boolean }> {
    const changes: Change[] = [];
    let more = false;
    for (const level of LEVELS) {
      const range = this.#range(id, level, 0, spanOf(offset, level));
      const page = await this.#index.range({ ...range, limit: SPANS_PER_TRIM });
      for (const { key } of page.entries) changes.push({ key, value: undefined });
      more ||= page.more;
    }
    return { changes, more };
  }

  async first(
    partition: Partition,
    timestamp: number,
    fromOffset: number,
  ): Promise<QueueEntry | undefined> {
    let found: QueueEntry | undefined;
    const visit = (entry: QueueEntry): boolean => {
      if (entry.maxTimestamp >= timestamp && endOf(entry) > fromOffset) found = entry;
      return !found;
    };
    // The entry that holds the offset may begin in an earlier span.
    await this.#blocks.walk(partition, fromOffset, (entry) => {
      visit(entry);
      return false;
    });
    if (found) return found;
    const summary = partition.summary();
    const matters = (span: Span): boolean =>
      !found && span.max >= timestamp && span.to > fromOffset;
    for (const wide of await this.#spans(partition, summary, WIDE)) {
      if (!matters(wide)) continue;
      for (const narrow of await this.#spans(partition, summary, NARROW, wide)) {
        if (matters(narrow)) await this.#walk(partition, narrow, visit);
      }
    }
    return found;
  }

  /** The greatest timestamp among the entries that count, looking in the likeliest spans first. */
  async greatest(partition: Partition, counts: (entry: QueueEntry) => boolean): Promise<number> {
    const summary = partition.summary();
    const byMax = (a: Span, b: Span): number => b.max - a.max;
    let best = NO_TIME;
    for (const wide of (await this.#spans(partition, summary, WIDE)).sort(byMax)) {
      if (wide.max <= best) break;
      for (const narrow of (await this.#spans(partition, summary, NARROW, wide)).sort(byMax)) {
        if (narrow.max <= best) break;
        await this.#walk(partition, narrow, (entry) => {
          if (counts(entry)) best = Math.max(best, entry.maxTimestamp);
          return best < narrow.max;
        });
      }
    }
    return best;
  }

  /** A level's spans, in order, as far as the one that was open in `summary`. */
  async #spans(id: PartitionId, summary: Summary, level: Level, within?: Span): Promise<Span[]> {
    const open = spanOf(summary.lastBase, level);
    const from = spanOf(within?.from ?? 0, level);
    const to = spanOf(within?.to ?? Infinity, level);
    const spans: Span[] = [];
    const add = (span: number, max: number): void => {
      if (max !== NO_TIME)
        spans.push({ from: span * level.offsets, to: (span + 1) * level.offsets, max });
    };
    const closed = this.#index.entries(this.#range(id, level, from, Math.min(to, open)));
    for await (const { key, value } of closed) add(this.#keys.numberIn(key), value.readDoubleLE());
    if (open < to) add(open, summary[level.open]);
    return spans;
  }

  #walk(partition: Partition, span: Span, visit: (entry: QueueEntry) => boolean): Promise<void> {
    return this.#blocks.walk(partition, span.from, (e) => e.baseOffset < span.to && visit(e));
  }

  #range(id: PartitionId, { level }: Level, from: number, to: number): { gte: Buffer; lt: Buffer } {
    return { gte: this.#keys.span(id, level, from), lt: this.#keys.span(id, level, to) };
  }

  #change(id: PartitionId, { level }: Level, span: number, max: number): Change {
    const value = Buffer.allocUnsafe(8);
    value.writeDoubleLE(max);
    return { key: this.#keys.span(id, level, span), value };
  }
}

/** Counts an entry's timestamp in a summary. The spans it closes must have been stored. */
export function recordTime(summary: Summary, { baseOffset, maxTimestamp }: QueueEntry): void {
  summary.narrowMax = openMax(summary.narrowMax, NARROW);
  summary.wideMax = openMax(summary.wideMax, WIDE);
  summary.lastBase = Math.max(summary.lastBase, baseOffset);
  summary.maxTimestamp = Math.max(summary.maxTimestamp, maxTimestamp);

  function openMax(max: number, level: Level): number {
    const ahead = spanOf(baseOffset, level) - spanOf(summary.lastBase, level);
    return ahead < 0 ? max : ahead > 0 ? maxTimestamp : Math.max(max, maxTimestamp);
  }
}

function spanOf(offset: number, level: Level): number {
  return Math.floor(offset / level.offsets);
}
