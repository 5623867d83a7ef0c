import type { PartitionId } from "./types.ts";

export const NO_TIME = -Infinity;

/** What is known of a partition without reading its entries. */
export interface Summary {
  start: number;
  next: number;
  entries: number;
  payloadBytes: number;
  maxTimestamp: number;
  /** The greatest base offset there has been. The spans of time that hold it are still open. */
  lastBase: number;
  /** The greatest timestamps in the open spans. */
  narrowMax: number;
  wideMax: number;
}

const SUMMARY_FIELDS = [
  "start",
  "next",
  "entries",
  "payloadBytes",
  "maxTimestamp",
  "lastBase",
  "narrowMax",
  "wideMax",
] as const satisfies readonly (keyof Summary)[];

export class Partition implements PartitionId, Summary {
  readonly topicId: number;
  readonly partition: number;
  start = 0;
  next = 0;
  entries = 0;
  payloadBytes = 0;
  maxTimestamp = NO_TIME;
  lastBase = 0;
  narrowMax = NO_TIME;
  wideMax = NO_TIME;
  /** Entries not yet in the index. They follow all that are. */
  tail: Buffer | undefined;
  tailCount = 0;

  constructor({ topicId, partition }: PartitionId) {
    this.topicId = topicId;
    this.partition = partition;
  }

  /** Every entry in the index ends at or before this offset. */
  get storedEnd(): number {
    return this.tail && this.tailCount > 0 ? this.tail.readDoubleLE(0) : this.next;
  }

  summary(): Summary {
    const { start, next, entries, payloadBytes, maxTimestamp, lastBase, narrowMax, wideMax } = this;
    return { start, next, entries, payloadBytes, maxTimestamp, lastBase, narrowMax, wideMax };
  }

  load(bytes: Buffer): void {
    SUMMARY_FIELDS.forEach((field, i) => (this[field] = bytes.readDoubleLE(8 * i)));
  }
}

export function encodeSummary(summary: Summary): Buffer {
  const bytes = Buffer.allocUnsafe(8 * SUMMARY_FIELDS.length);
  SUMMARY_FIELDS.forEach((field, i) => bytes.writeDoubleLE(summary[field], 8 * i));
  return bytes;
}

export class Partitions {
  readonly #topics = new Map<number, Map<number, Partition>>();

  get(topicId: number, partition: number): Partition | undefined {
    return this.#topics.get(topicId)?.get(partition);
  }

  add(partition: Partition): void {
    const topic = this.#topics.get(partition.topicId) ?? new Map<number, Partition>();
    this.#topics.set(partition.topicId, topic.set(partition.partition, partition));
  }

  delete({ topicId, partition }: PartitionId): void {
    const topic = this.#topics.get(topicId);
    topic?.delete(partition);
    if (topic?.size === 0) this.#topics.delete(topicId);
  }

  *ids(only?: number): IterableIterator<PartitionId> {
    for (const topicId of only === undefined ? this.#topics.keys() : [only]) {
      for (const partition of this.#topics.get(topicId)?.keys() ?? []) yield { topicId, partition };
    }
  }
}
