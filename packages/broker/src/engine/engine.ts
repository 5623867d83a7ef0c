import type { CheckedBatch } from "@varve/protocol/records";

/**
 * Where a broker keeps messages and state. The broker's logic is written once, above this.
 * An engine knows partitions and ordered bytes; what a topic or a group is, it does not.
 */
export interface Engine extends AsyncDisposable {
  /** The largest batch that a commit can hold. */
  readonly maxBatchBytes: number;

  /**
   * Stores batches and state changes, all or none, and resolves once they are durable and visible.
   *
   * Commits apply in the order of the calls, and one that fails takes every commit already behind
   * it along. So a caller may decide on `get` and `offsets().next` without waiting for earlier
   * commits. An empty commit resolves once those before it have.
   *
   * A commit refused outright (too large, no room, writing stopped) throws instead of rejecting:
   * it never had a place in the order, and its caller knows before deciding anything else.
   */
  commit(commit: Commit): Promise<Committed>;

  /** A partition that was never written is empty, at offset 0. */
  offsets(partition: PartitionId): PartitionOffsets;
  read(partition: PartitionId, range: ReadRange): Promise<BatchLease>;
  /** The base offset of the first visible batch that holds a timestamp of `time` or later. */
  offsetAtTime(partition: PartitionId, time: number): Promise<number | undefined>;

  /** A key's value as of every commit made so far, durable or not. */
  get(key: Uint8Array): Promise<Buffer | undefined>;
  /** Durable state, in key order. */
  scan(range: StateRange): Promise<StateEntry[]>;

  stats(): EngineStats;
  /** Finishes the commits already made. */
  close(): Promise<void>;
}

export interface PartitionId {
  /** Never reused, so a topic created again under an old name starts empty. */
  readonly topicId: number;
  readonly partition: number;
}

export interface Commit {
  /** Each takes its partition's next offsets. Leave the bytes unchanged until the commit settles. */
  readonly batches?: readonly BatchWrite[];
  readonly state?: readonly StateChange[];
  /** May use the room kept back when the engine is full: for what leads to freeing space. */
  readonly reserve?: boolean;
}

export interface BatchWrite extends PartitionId {
  readonly batch: CheckedBatch;
}

/** An absolute value, never a difference, so that it can be logged again. `undefined` deletes. */
export interface StateChange {
  readonly key: Uint8Array;
  readonly value: Uint8Array | undefined;
}

export interface Committed {
  /** One for each batch. */
  readonly baseOffsets: readonly number[];
}

/** `start` ≤ `end` ≤ `next`. */
export interface PartitionOffsets {
  /** The first offset still kept. */
  readonly start: number;
  /** The offset after the last visible message. */
  readonly end: number;
  /** The offset that the next batch will take. */
  readonly next: number;
}

export interface ReadRange {
  /** Reading starts with the whole batch that holds this offset. */
  readonly offset: number;
  /** The bound of visibility: no batch that starts here or later. At most `offsets().end`. */
  readonly endOffset: number;
  readonly maxBytes: number;
  /** Return the first batch even when it exceeds `maxBytes`, so that a reader can always advance. */
  readonly atLeastOne: boolean;
}

/** Whole batches with their offsets filled in: valid, and not to be changed, until `release`. */
export interface BatchLease extends Disposable {
  readonly batches: readonly Buffer[];
  readonly sizeBytes: number;
  /** May be called more than once. */
  release(): void;
}

export interface StateRange {
  /** Inclusive. */
  readonly from?: Uint8Array;
  /** Exclusive. */
  readonly to?: Uint8Array;
  readonly reverse?: boolean;
  readonly limit: number;
}

export interface StateEntry {
  readonly key: Buffer;
  readonly value: Buffer;
}
