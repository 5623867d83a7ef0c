// Buffer's own accessors validate their arguments on every call, and need a BigInt for 64 bits.
// These do neither: callers check bounds first.

const TWO_32 = 2 ** 32;

/** The same memory, as a Buffer. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function getUint8(bytes: Uint8Array, at: number): number {
  return bytes[at] ?? 0;
}

export function getInt16(bytes: Uint8Array, at: number): number {
  return ((getUint8(bytes, at) << 24) >> 16) | getUint8(bytes, at + 1);
}

export function getInt32(bytes: Uint8Array, at: number): number {
  return (
    (getUint8(bytes, at) << 24) |
    (getUint8(bytes, at + 1) << 16) |
    (getUint8(bytes, at + 2) << 8) |
    getUint8(bytes, at + 3)
  );
}

/** Rounded beyond 2⁵³, where `Number.isSafeInteger` is false. */
export function getInt64(bytes: Uint8Array, at: number): number {
  return getInt32(bytes, at) * TWO_32 + (getInt32(bytes, at + 4) >>> 0);
}

export function setInt16(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value >> 8;
  bytes[at + 1] = value;
}

export function setInt32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value >> 24;
  bytes[at + 1] = value >> 16;
  bytes[at + 2] = value >> 8;
  bytes[at + 3] = value;
}

export function setInt64(bytes: Uint8Array, at: number, value: number): void {
  setInt32(bytes, at, Math.floor(value / TWO_32));
  setInt32(bytes, at + 4, value | 0);
}
