import { expect, test } from "vitest";
import { Ledger } from "../src/rows/messaging/ledger.ts";
import { dueAt, latenessOf } from "../src/rows/messaging/wave.ts";

const WRONG = expect.objectContaining({ code: "BENCH_WRONG_DATA" });
const WAVE = { count: 1000, startAt: 5000, windowMs: 1000, stopAt: 0 };
const arriving = (lateMs: (number: number) => number) =>
  Float64Array.from({ length: WAVE.count }, (_, number) => dueAt(WAVE, number) + lateMs(number));

test("a message must come whole, once, and have been sent", () => {
  const ledger = new Ledger(3, 1024);
  expect(ledger.text(2)).toHaveLength(1024);
  expect(() => ledger.note(ledger.text(2).slice(0, -1))).toThrow(WRONG);
  expect(() => ledger.note(new Ledger(3, 1024).text(2))).toThrow(WRONG);
  expect(() => ledger.note(ledger.text(3))).toThrow(WRONG);
  ledger.note(ledger.text(2));
  expect(() => ledger.note(ledger.text(2))).toThrow(WRONG);
  expect(ledger.received).toBe(1);
});

test.each([
  [1_000_000, 60],
  [250_000, 15],
])("the first %d timers of a wave fill %d seconds evenly", (count, seconds) => {
  const wave = { ...WAVE, count: 1_000_000, startAt: 0, windowMs: 60_000 };
  const eachSecond = Array.from({ length: seconds }, () => 0);
  for (let number = 0; number < count; number++)
    eachSecond[Math.floor(dueAt(wave, number) / 1000)]++;
  for (const timers of eachSecond) expect([16_666, 16_667]).toContain(timers);
});

test("lateness is the p99, with early timers counted", () => {
  const arrivals = arriving((number) => number - 2);
  expect(latenessOf(WAVE, arrivals, 1000, 0)).toEqual({ p99: 987, early: 2, missing: 0 });
  expect(() => latenessOf(WAVE, arrivals, 999, 0)).toThrow(WRONG);
});

test("timers that have not come count as coming at the end", () => {
  const arrivals = arriving(() => 1).fill(0, 0, 20);
  const { p99, early, missing } = latenessOf(WAVE, arrivals, 1000, 16_000);
  expect({ early, missing }).toEqual({ early: 0, missing: 20 });
  expect(p99).toBeGreaterThan(10_000);
  expect(p99).toBeLessThanOrEqual(11_000);
});
