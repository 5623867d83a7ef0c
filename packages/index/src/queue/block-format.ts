// A block holds each field of an entry as its difference from the entry before. Neighbours are
// much alike, so an entry takes about ten bytes, and a long history few pages.

import { copyOf } from "../bytes.ts";
import { BLOCK_ENTRIES, endOf } from "./entry.ts";
import type { QueueEntry } from "./types.ts";

/** In place of a difference that is too large, or not whole: the number itself follows. */
const WHOLE = 0;
const DIFFERENCE_MAX = 2 ** 47;
const ENTRY_BYTES_MAX = 6 * 9;

const BEFORE_FIRST: QueueEntry = {
  baseOffset: 0,
  offsetCount: 0,
  position: 0,
  payloadBytes: 0,
  maxTimestamp: 0,
  storeTime: 0,
};

const scratch = Buffer.allocUnsafeSlow(BLOCK_ENTRIES * ENTRY_BYTES_MAX);

/** Takes at most `BLOCK_ENTRIES`. */
export function encodeBlock(entries: readonly QueueEntry[]): Buffer {
  let at = 0;
  let last = BEFORE_FIRST;
  for (const entry of entries) {
    at = writeField(at, entry.baseOffset, endOf(last));
    at = writeField(at, entry.offsetCount, last.offsetCount);
    at = writeField(at, entry.position, last.position);
    at = writeField(at, entry.payloadBytes, last.payloadBytes);
    at = writeField(at, entry.maxTimestamp, last.maxTimestamp);
    at = writeField(at, entry.storeTime, last.storeTime);
    last = entry;
  }
  return copyOf(scratch, 0, at);
}

export function decodeBlock(block: Buffer): QueueEntry[] {
  const reader = new FieldReader(block);
  const entries: QueueEntry[] = [];
  for (let last = BEFORE_FIRST; !reader.done; entries.push(last)) {
    last = {
      baseOffset: reader.next(endOf(last)),
      offsetCount: reader.next(last.offsetCount),
      position: reader.next(last.position),
      payloadBytes: reader.next(last.payloadBytes),
      maxTimestamp: reader.next(last.maxTimestamp),
      storeTime: reader.next(last.storeTime),
    };
  }
  return entries;
}

function writeField(at: number, value: number, base: number): number {
  const difference = value - base;
  const small = Number.isInteger(difference) && Math.abs(difference) < DIFFERENCE_MAX;
  if (!small || !Object.is(base + difference, value)) {
    scratch[at] = WHOLE;
    return scratch.writeDoubleLE(value, at + 1);
  }
  let code = difference < 0 ? -2 * difference : 2 * difference + 1;
  for (; code >= 0x80; code = Math.floor(code / 0x80)) scratch[at++] = 0x80 | (code & 0x7f);
  scratch[at] = code;
  return at + 1;
}

class FieldReader {
  readonly #block: Buffer;
  #at = 0;

  constructor(block: Buffer) {
    this.#block = block;
  }

  get done(): boolean {
    return this.#at >= this.#block.length;
  }

  next(base: number): number {
    let code = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.#block[this.#at++] ?? 0;
      code += (byte & 0x7f) * scale;
    }
    if (code !== WHOLE) return base + (code & 1 ? (code - 1) / 2 : -code / 2);
    this.#at += 8;
    return this.#block.readDoubleLE(this.#at - 8);
  }
}
