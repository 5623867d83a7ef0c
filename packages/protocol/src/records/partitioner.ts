import { getUint8 } from "../bytes.ts";
import { ProtocolError } from "../errors.ts";

const SEED = 0x9747b28c;
const MULTIPLIER = 0x5bd1e995;

/** 32-bit MurmurHash2 with Kafka's seed, signed as in Java. */
export function murmur2(key: Uint8Array | string): number {
  const bytes = typeof key === "string" ? Buffer.from(key) : key;
  let hash = SEED ^ bytes.length;
  let at = 0;
  for (; at + 4 <= bytes.length; at += 4) {
    const word = Math.imul(littleEndian(bytes, at, 4), MULTIPLIER);
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER);
  }
  if (at < bytes.length)
    hash = Math.imul(hash ^ littleEndian(bytes, at, bytes.length - at), MULTIPLIER);
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER);
  return hash ^ (hash >>> 15);
}

/** The partition that Kafka's Java client chooses for this key. */
export function partitionForKey(key: Uint8Array | string, partitions: number): number {
  if (!Number.isInteger(partitions) || partitions < 1) {
    throw new ProtocolError(
      "PROTOCOL_INVALID_ARGUMENT",
      `Cannot choose among ${partitions} partitions. Pass a whole number from 1.`,
    );
  }
  return (murmur2(key) & 0x7fffffff) % partitions;
}

function littleEndian(bytes: Uint8Array, at: number, length: number): number {
  let word = 0;
  for (let i = 0; i < length; i++) word |= getUint8(bytes, at + i) << (8 * i);
  return word;
}
