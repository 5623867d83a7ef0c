import { expect, test } from "vitest";
import { Values } from "../src/rows/clients/values.ts";

const WRONG = expect.objectContaining({ code: "BENCH_WRONG_DATA" });

test("a value must come back whole, and no more often than it went", () => {
  const values = new Values();
  const [first, second] = [values.next(), values.next()];
  const changed = Buffer.from(first);
  changed[99] ^= 1;
  for (const wrong of [null, changed, first.subarray(0, 99), new Values().next()])
    expect(() => values.check(wrong)).toThrow(WRONG);
  values.check(second);
  values.check(Buffer.from(first));
  expect(() => values.check(first)).toThrow(WRONG);
  expect(values.checked).toBe(2);
});
