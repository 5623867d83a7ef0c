// Every package pins this at 1.10.7. The x64 build of 1.10.8 makes a call for each 8 bytes, and is
// four times slower: measure before moving on.
import { crc32c } from "@node-rs/crc32";

const POLYNOMIAL = 0x82f63b78;
/** The polynomial 1, in CRC-32C's reflected bit order. */
const ONE = 0x80000000;

function multiply(a: number, b: number): number {
  let product = 0;
  for (; a !== 0; a <<= 1) {
    product ^= (a >> 31) & b;
    b = (b >>> 1) ^ (-(b & 1) & POLYNOMIAL);
  }
  return product;
}

/** What appending 2ⁿ bytes multiplies a checksum by. */
const SHIFTS = new Int32Array(32);
for (let n = 0, shift = ONE >>> 8; n < SHIFTS.length; n++, shift = multiply(shift, shift)) {
  SHIFTS[n] = shift;
}

/** The checksum of two runs of bytes joined, from their own, without reading either. */
export function combine(first: number, second: number, secondBytes: number): number {
  for (let n = 0; secondBytes !== 0; n++, secondBytes >>>= 1) {
    if (secondBytes & 1) first = multiply(SHIFTS[n] ?? 0, first);
  }
  return (first ^ second) >>> 0;
}

/** The CRC-32C of `bytes`, continuing from that of what came before them. */
export function checksum(bytes: Uint8Array, before: number = 0): number {
  return bytes.length === 0 ? before : crc32c(bytes, before);
}
