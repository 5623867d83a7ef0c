/** Scatters 32-bit numbers, one to one: the same "random" choices in every run and every process. */
export function scatter(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (mixed ^ (mixed >>> 16)) >>> 0;
}

/**
 * `count` numbers below `size`, evenly spaced from a random start, in a random order. None is near
 * another, so that read-ahead does not favour a small file over a large one.
 */
export function spread(count: number, size: number, seed: number): number[] {
  const start = scatter(seed) / 2 ** 32;
  return Array.from({ length: count }, (_, at) => Math.floor(((at + start) * size) / count)).sort(
    (a, b) => scatter(a ^ seed) - scatter(b ^ seed),
  );
}
