// Durations and sizes as people type them, and back again without loss.

type Units = Readonly<Record<string, number>>;

const DURATIONS: Units = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SIZES: Units = { TiB: 2 ** 40, GiB: 2 ** 30, MiB: 2 ** 20, KiB: 2 ** 10, B: 1 };

export interface Measure {
  /** A bare number counts in the smallest unit. @throws Error that names `field`. */
  parse(text: string, field: string): number;
  /** In the largest unit that divides it. */
  write(amount: number): string;
}

export const duration = measure(DURATIONS, "a duration, such as 90s, 30m, 12h or 7d");
export const size = measure(SIZES, "a size, such as 512KiB, 200MiB or 10GiB");

function measure(units: Units, expected: string): Measure {
  const entries = Object.entries(units);
  return {
    parse(text, field) {
      const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) *([a-z]*)$/i.exec(text.trim()) ?? [];
      const factor =
        unit && entries.find(([name]) => name.toLowerCase() === unit.toLowerCase())?.[1];
      const value = Math.round(Number(amount) * (factor === "" ? 1 : Number(factor)));
      if (!Number.isSafeInteger(value)) throw new Error(`${field} is “${text}”; give ${expected}.`);
      return value;
    },
    write(amount) {
      const [name = "", factor = 1] = entries.find(([, each]) => amount % each === 0) ?? [];
      return amount === 0 ? "0" : `${amount / factor}${name}`;
    },
  };
}
