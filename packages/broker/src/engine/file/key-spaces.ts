// The ordered index's keys, by their first byte.

import type { PartitionId } from "../engine.ts";

export const SPACE = {
  // Logged as state entries.
  broker: 0x01,
  start: 0x02,
  dropped: 0x03,
  floor: 0x04,
  // Derived from the log, and only ever in the index.
  queue: 0x10,
  usage: 0x11,
  staleState: 0x12,
} as const;

export const LOGGED_KEYS = { gte: Buffer.of(SPACE.broker), lt: Buffer.of(SPACE.queue) };

/** A put of state, or a delete. */
export interface LoggedState {
  readonly kind: "state";
  /** Begins with its key space. */
  readonly key: Buffer;
  readonly value: Uint8Array | undefined;
}

export function isLogged([space = 0]: Buffer): boolean {
  return space >= SPACE.broker && space <= SPACE.floor;
}

export function brokerKey(key: Uint8Array): Buffer {
  const full = Buffer.allocUnsafe(1 + key.length);
  full[0] = SPACE.broker;
  full.set(key, 1);
  return full;
}

export function startKey({ topicId, partition }: PartitionId): Buffer {
  const key = Buffer.alloc(9, SPACE.start);
  key.writeUInt32BE(topicId, 1);
  key.writeUInt32BE(partition, 5);
  return key;
}

/** The first offset that a partition keeps. It also remembers where an emptied one goes on. */
export function startEntry(id: PartitionId, offset: number): LoggedState {
  return { kind: "state", key: startKey(id), value: encodeNumber(offset) };
}

/** Kept for good: an older segment may hold the topic's batches for as long as it lasts. */
export function droppedEntry(topicId: number): LoggedState {
  const key = Buffer.alloc(5, SPACE.dropped);
  key.writeUInt32BE(topicId, 1);
  return { kind: "state", key, value: Buffer.alloc(0) };
}

export function floorEntry(position: number): LoggedState {
  return { kind: "state", key: Buffer.of(SPACE.floor), value: encodeNumber(position) };
}

export function topicIdIn(key: Buffer): number {
  return key.readUInt32BE(1);
}

export function partitionIn(key: Buffer): PartitionId {
  return { topicId: topicIdIn(key), partition: key.readUInt32BE(5) };
}

export function encodeNumber(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64BE(BigInt(value));
  return bytes;
}

export function decodeNumber(bytes: Uint8Array, at = 0): number {
  return Number(new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getBigUint64(at));
}
