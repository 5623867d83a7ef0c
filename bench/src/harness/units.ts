export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;
export const MB = 1e6;
export const GB = 1e9;

/** Three significant digits: more would claim a precision that no benchmark has. */
export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

export function secondsSince(startMs: number): number {
  return (performance.now() - startMs) / 1000;
}
