import { checkObject } from "../arguments.ts";
import { checkInteger, checkTime, UINT32_MAX } from "../limits.ts";
import type { QueueEntry } from "./types.ts";

/** In a tail, which is in memory. */
export const ENTRY_BYTES = 40;
export const BLOCK_ENTRIES = 64;

export function endOf(entry: QueueEntry): number {
  return entry.baseOffset + entry.offsetCount;
}

export function checkEntry(entry: QueueEntry): void {
  checkObject("An entry", entry);
  checkInteger("offsetCount", entry.offsetCount, 1, UINT32_MAX);
  checkInteger("baseOffset", entry.baseOffset, 0, Number.MAX_SAFE_INTEGER - entry.offsetCount);
  checkInteger("position", entry.position, 0);
  checkInteger("payloadBytes", entry.payloadBytes, 0, UINT32_MAX);
  checkTime("maxTimestamp", entry.maxTimestamp);
  checkTime("storeTime", entry.storeTime);
}

export function writeEntry(tail: Buffer, index: number, entry: QueueEntry): void {
  const at = index * ENTRY_BYTES;
  tail.writeDoubleLE(entry.baseOffset, at);
  tail.writeUInt32LE(entry.offsetCount, at + 8);
  tail.writeUInt32LE(entry.payloadBytes, at + 12);
  tail.writeDoubleLE(entry.position, at + 16);
  tail.writeDoubleLE(entry.maxTimestamp, at + 24);
  tail.writeDoubleLE(entry.storeTime, at + 32);
}

/** The first `count` entries of a tail, less those that end at or before `offset`. */
export function readEntries(tail: Buffer, count: number, offset = 0): QueueEntry[] {
  const entries: QueueEntry[] = [];
  for (let at = 0; at < count * ENTRY_BYTES; at += ENTRY_BYTES) {
    const baseOffset = tail.readDoubleLE(at);
    const offsetCount = tail.readUInt32LE(at + 8);
    if (baseOffset + offsetCount <= offset) continue;
    entries.push({
      baseOffset,
      offsetCount,
      position: tail.readDoubleLE(at + 16),
      payloadBytes: tail.readUInt32LE(at + 12),
      maxTimestamp: tail.readDoubleLE(at + 24),
      storeTime: tail.readDoubleLE(at + 32),
    });
  }
  return entries;
}
