// Buffer's own methods validate their arguments or call into C++, which costs more than the work
// itself on the short keys that indexes handle by the million.

/** How many bytes a loop copies in the time of a call to `set`, and of making a view for it. */
const SET_COSTS_BYTES = 12;
const VIEW_COSTS_BYTES = 64;

export const NO_BYTES: Buffer = Buffer.alloc(0);

export function u16(bytes: Uint8Array, at: number): number {
  return (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8);
}

export function i32(bytes: Uint8Array, at: number): number {
  return (
    (bytes[at] ?? 0) |
    ((bytes[at + 1] ?? 0) << 8) |
    ((bytes[at + 2] ?? 0) << 16) |
    ((bytes[at + 3] ?? 0) << 24)
  );
}

export function u32(bytes: Uint8Array, at: number): number {
  return i32(bytes, at) >>> 0;
}

export function set16(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >>> 8;
}

export function set32(bytes: Uint8Array, at: number, value: number): void {
  set16(bytes, at, value);
  set16(bytes, at + 2, value >>> 16);
}

/** Negative, zero or positive as the first run of bytes sorts before, with or after the second. */
export function compareBytes(
  a: Uint8Array,
  aStart: number,
  aLength: number,
  b: Uint8Array,
  bStart: number,
  bLength: number,
): number {
  const shared = aLength < bLength ? aLength : bLength;
  for (let i = 0; i < shared; i++) {
    const difference = (a[aStart + i] ?? 0) - (b[bStart + i] ?? 0);
    if (difference !== 0) return difference;
  }
  return aLength - bLength;
}

export function copyBytes(
  from: Uint8Array,
  start: number,
  end: number,
  to: Uint8Array,
  at: number,
): void {
  const length = end - start;
  if (length === from.length && length > SET_COSTS_BYTES) {
    to.set(from, at);
  } else if (length <= VIEW_COSTS_BYTES) {
    for (let i = start; i < end; i++) to[at++] = from[i] ?? 0;
  } else {
    to.set(new Uint8Array(from.buffer, from.byteOffset + start, length), at);
  }
}

export function copyOf(from: Uint8Array, start = 0, end: number = from.length): Buffer {
  const copy = Buffer.allocUnsafe(end - start);
  copyBytes(from, start, end, copy, 0);
  return copy;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
