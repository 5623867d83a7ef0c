import { BLOCK_BYTES } from "./disk.ts";
import * as libc from "./libc.ts";

const HUGE_PAGE_BYTES = 2 * 1024 * 1024;

/**
 * Zeroed memory for direct I/O. A large piece asks for huge pages: the device then gets a write as
 * a few long runs of memory, and not as hundreds of scattered pages.
 */
export function alignedMemory(bytes: number): Buffer {
  const huge = libc.isLinux && bytes >= HUGE_PAGE_BYTES;
  const alignment = huge ? HUGE_PAGE_BYTES : BLOCK_BYTES;
  const whole = Buffer.alloc(bytes + alignment);
  const start = Number(BigInt.asUintN(Math.log2(alignment), -libc.addressOf(whole)));
  const memory = whole.subarray(start, start + bytes);
  try {
    if (huge) libc.callNow("madvise", memory, bytes, libc.MADVISE_HUGE_PAGES);
  } catch {
    // A kernel without them: ordinary pages are only slower.
  }
  return memory;
}
