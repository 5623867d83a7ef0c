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

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/** For a chart's scale: 1.2M. */
export function formatCompact(amount: number): string {
  return compact.format(amount);
}

export function formatRate(perSecond: number): string {
  return `${formatAmount(Math.round(perSecond * 10) / 10)}/s`;
}

const two = (value: number): string => String(value).padStart(2, "0");

/** In the browser's time zone, as are all times on a page. */
export function formatClock(time: number): string {
  const date = new Date(time);
  return `${two(date.getHours())}:${two(date.getMinutes())}:${two(date.getSeconds())}`;
}

export function formatDay(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** "in 5 min", or "5 min ago". */
export function formatDistance(ms: number): string {
  if (Math.abs(ms) < 1000) return "now";
  return ms > 0 ? `in ${formatAge(ms)}` : `${formatAge(-ms)} ago`;
}
