// A file's filter has one slot for each bucket: where its records are, their checksum, and a Bloom
// filter of their hashes. One small read thus tells a query whether, and what, to read next.

export const SLOT_BYTES = 112;
export const SLOT = { checksum: 0, first: 4, count: 8, recordsChecksum: 12, bits: 16 } as const;

/** Twelve for each entry of a bucket of the default size: about one false hit in 140. */
const BITS = (SLOT_BYTES - SLOT.bits) * 8;
const PROBES = 4;

export function remember(filter: Uint8Array, slot: number, hash: number): void {
  for (let probe = 0, state = hash; probe < PROBES; probe++) {
    const bit = bitOf((state = stir(state)));
    const at = slot + SLOT.bits + (bit >>> 3);
    filter[at] = (filter[at] ?? 0) | (1 << (bit & 7));
  }
}

export function mayHold(filter: Uint8Array, slot: number, hash: number): boolean {
  for (let probe = 0, state = hash; probe < PROBES; probe++) {
    const bit = bitOf((state = stir(state)));
    if (((filter[slot + SLOT.bits + (bit >>> 3)] ?? 0) & (1 << (bit & 7))) === 0) return false;
  }
  return true;
}

function stir(state: number): number {
  return Math.imul(state ^ (state >>> 15), 0x9e3779b1);
}

function bitOf(state: number): number {
  return Math.imul(state >>> 16, BITS) >>> 16;
}
