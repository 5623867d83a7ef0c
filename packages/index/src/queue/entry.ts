import { checkInteger, checkTime, UINT32_MAX } from "../limits.ts";
import type { QueueEntry } from "./types.ts";

export const ENTRY_BYTES = 40;
/** A full block still lies inside a B+tree's leaf, three to a page. */
export const BLOCK_ENTRIES = 64;

export function endOf(entry: QueueEntry): number {
  return entry.baseOffset + entry.offsetCount;
}

export function checkEntry(entry: QueueEntry): void {
  checkInteger("offsetCount", entry.offsetCount, 1, UINT32_MAX);
  checkInteger("baseOffset", entry.baseOffset, 0, Number.MAX_SAFE_INTEGER - entry.offsetCount);
  checkInteger("position", entry.position, 0);
  checkInteger("payloadBytes", entry.payloadBytes, 0, UINT32_MAX);
  checkTime("maxTimestamp", entry.maxTimestamp);
  checkTime("storeTime", entry.storeTime);
}

export function writeEntry(block: Buffer, index: number, entry: QueueEntry): void {
  const at = index * ENTRY_BYTES;
  block.writeDoubleLE(entry.baseOffset, at);
  block.writeUInt32LE(entry.offsetCount, at + 8);
  block.writeUInt32LE(entry.payloadBytes, at + 12);
  block.writeDoubleLE(entry.position, at + 16);
  block.writeDoubleLE(entry.maxTimestamp, at + 24);
  block.writeDoubleLE(entry.storeTime, at + 32);
}

export function encodeBlock(entries: readonly QueueEntry[]): Buffer {
  const block = Buffer.allocUnsafe(entries.length * ENTRY_BYTES);
  entries.forEach((entry, i) => writeEntry(block, i, entry));
  return block;
}

/** A block's entries that end after `offset`, up to `limit` of them. */
export function decodeBlock(block: Buffer, offset = 0, limit = BLOCK_ENTRIES): QueueEntry[] {
  const entries: QueueEntry[] = [];
  for (let at = 0; at < block.length && entries.length < limit; at += ENTRY_BYTES) {
    const baseOffset = block.readDoubleLE(at);
    const offsetCount = block.readUInt32LE(at + 8);
    if (baseOffset + offsetCount <= offset) continue;
    entries.push({
      baseOffset,
      offsetCount,
      position: block.readDoubleLE(at + 16),
      payloadBytes: block.readUInt32LE(at + 12),
      maxTimestamp: block.readDoubleLE(at + 24),
      storeTime: block.readDoubleLE(at + 32),
    });
  }
  return entries;
}
