import { compareBytes, u16 } from "../bytes.ts";

// A cell is a key's length, the key and a value. Write buffers and pages both hold cells, so a
// checkpoint moves one from the first to the second with a single copy.

export const CELL_HEADER_BYTES = 2;
/** Set in the key's length when the value lies in pages of its own. */
export const CELL_HAS_BLOB = 0x8000;

export function keyLength(bytes: Uint8Array, cell: number): number {
  return u16(bytes, cell) & ~CELL_HAS_BLOB;
}

export function hasBlob(bytes: Uint8Array, cell: number): boolean {
  return (u16(bytes, cell) & CELL_HAS_BLOB) !== 0;
}

export function valueStart(bytes: Uint8Array, cell: number): number {
  return cell + CELL_HEADER_BYTES + keyLength(bytes, cell);
}

export function keyOf(bytes: Buffer, cell: number): Buffer {
  return bytes.subarray(cell + CELL_HEADER_BYTES, valueStart(bytes, cell));
}

/** Compares a cell's key with `key[start, start + length)`. */
export function compareKey(
  bytes: Uint8Array,
  cell: number,
  key: Uint8Array,
  start: number,
  length: number,
): number {
  return compareBytes(bytes, cell + CELL_HEADER_BYTES, keyLength(bytes, cell), key, start, length);
}

export function compareCells(a: Uint8Array, aCell: number, b: Uint8Array, bCell: number): number {
  return compareKey(a, aCell, b, bCell + CELL_HEADER_BYTES, keyLength(b, bCell));
}
