import { describe, expect, test, vi } from "vitest";
import { spread } from "../src/harness/random.ts";
import { alternate, Contender } from "../src/harness/rounds.ts";
import { atLeast, atMost, compare, fastestFirst, summarise } from "../src/harness/statistics.ts";

describe("a summary", () => {
  test("sorts by value, and takes the middle", () => {
    expect(summarise([100, 9, 20])).toEqual({ median: 20, min: 9, max: 100 });
    expect(summarise([4, 1, 2, 10]).median).toBe(3);
  });

  test.each([[[]], [[1, 0]], [[1, Number.NaN]], [[Infinity]]])("refuses %j", (samples) => {
    expect(() => summarise(samples)).toThrow(expect.objectContaining({ code: "BENCH_WRONG_DATA" }));
  });

  test("ranks by the median, not by one lucky round", () => {
    const rates = { lucky: [1, 2, 90], steady: [5, 5, 5] };
    expect(fastestFirst(["lucky", "steady"] as const, (name) => rates[name])[0]).toBe("steady");
  });
});

test.each([
  [200, atLeast(2), true],
  [199.99, atLeast(2), false],
  [120, atMost(1.2), true],
  [120.01, atMost(1.2), false],
  [1, undefined, undefined],
])("%d against 100, with the target %j: met is %s", (ours, target, met) => {
  expect(compare({ measure: "m", peer: "p", ours: [ours], theirs: [100], target }).met).toBe(met);
});

test("rounds take turns to lead, and each contender keeps its own samples", async () => {
  using _quiet = vi.spyOn(console, "error").mockImplementation(() => {});
  let clock = 0;
  const contenders = ["a", "b", "c"].map(
    (name) => new Contender(name, async () => ({ turn: ++clock })),
  );
  await alternate(contenders, 3);
  expect(contenders.map((each) => each.samples("turn"))).toEqual([
    [1, 6, 8],
    [2, 4, 9],
    [3, 5, 7],
  ]);
});

test("spread picks one number from each part of the range, out of order", () => {
  const picked = spread(100, 10_000, 7);
  const parts = picked.map((number) => Math.floor(number / 100));
  expect(parts.toSorted((a, b) => a - b)).toEqual([...Array(100).keys()]);
  expect(parts).not.toEqual([...Array(100).keys()]);
  expect(spread(100, 10_000, 8)).not.toContain(picked[0]);
});
