// V8 counts buffers against its old generation until they are collected. So a steady sender that
// took a new one for each batch would pause its process for a full collection every few seconds.

/** The most that the process keeps: 8 buffers of 128 KiB. */
const SPARES_MAX = 8;
const SPARE_BYTES_MAX = 128 * 1024;
/** Anything smaller is cut from Node's own pool, which is as cheap. */
const SPARE_BYTES_MIN = 4096;

const spares: Buffer[] = [];

function isReusable(bytes: number): boolean {
  return bytes >= SPARE_BYTES_MIN && bytes <= SPARE_BYTES_MAX;
}

/** At least so many bytes, which may hold anything. */
export function takeMemory(bytes: number): Buffer {
  // One that is too small is dropped, so the spares grow with the batches.
  const spare = isReusable(bytes) ? spares.pop() : undefined;
  return spare && spare.length >= bytes ? spare : Buffer.allocUnsafe(bytes);
}

/** Nothing may read `memory` afterwards. */
export function giveMemory(memory: Buffer): void {
  if (isReusable(memory.length) && spares.length < SPARES_MAX) spares.push(memory);
}
