const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function formatCount(count: number): string {
  return whole.format(count);
}

/** Three digits, but never rounding the whole part. */
export function formatAmount(amount: number): string {
  return amount >= 100 ? whole.format(amount) : threeDigits.format(amount);
}

export function formatBytes(bytes: number): string {
  const power = bytes < 1 ? 0 : Math.min(Math.floor(Math.log2(bytes) / 10), BYTE_UNITS.length - 1);
  return `${formatAmount(Math.round(bytes) / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

/** A little is never rounded to nothing: one live message is enough to keep a file. */
export function formatShare(share: number): string {
  return share > 0 && share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** For what takes microseconds to seconds. */
export function formatLatency(ms: number): string {
  if (ms < 1) return `${whole.format(ms * 1000)} µs`;
  return ms < 1000 ? `${formatAmount(ms)} ms` : `${formatAmount(ms / 1000)} s`;
}

export function formatAge(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds} s`;
  if (hours === 0) return `${minutes} min`;
  if (hours < 24) return `${hours} h ${minutes % 60} min`;
  return `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}
