// Durations and sizes as people type them, and back again without loss.

type Units = Readonly<Record<string, number>>;

const DURATIONS: Units = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SIZES: Units = { TiB: 2 ** 40, GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10, B: 1 };

export interface Measure {
  /** Any amount but 0 needs its unit: “7” for 7 days must not keep 7 ms. @throws Error that names `field`. */
  parse(text: string, field: string): number;
  /** In the largest unit that divides it. */
  write(amount: number): string;
}

export const duration = measure(DURATIONS, "a duration, such as 90s, 30m, 12h or 7d");
export const size = measure(SIZES, "a size, such as 512KiB, 200MiB or 10GiB");

function measure(units: Units, expected: string): Measure {
  const entries = Object.entries(units);
  const factors = new Map(entries.map(([name, factor]) => [name.toLowerCase(), factor]));
  return {
    parse(text, field) {
      if (text.trim() === "0") return 0;
      const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) *([a-z]+)$/i.exec(text.trim()) ?? [];
      // A capital M may be meant as months or megabytes, and is no minute.
      const factor = unit === "M" ? undefined : factors.get(unit.toLowerCase());
      const value = Math.round(Number(amount) * Number(factor));
      if (!Number.isSafeInteger(value)) throw new Error(`${field} is “${text}”; give ${expected}.`);
      return value;
    },
    write(amount) {
      const [name = "", factor = 1] = entries.find(([, each]) => amount % each === 0) ?? [];
      return amount === 0 ? "0" : `${amount / factor}${name}`;
    },
  };
}
