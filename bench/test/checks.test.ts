import { checkBatch } from "@varve/protocol/records";
import { describe, expect, test } from "vitest";
import { BatchTemplate } from "../src/load/batches.ts";
import { checkPartition } from "../src/load/read-back.ts";
import { Receipts, requireAll } from "../src/load/receipts.ts";
import { checkValue, keyOf, ScanCheck, valueOf } from "../src/rows/ordered/entries.ts";

const WRONG = expect.objectContaining({ code: "BENCH_WRONG_DATA" });
const template = new BatchTemplate(4, 1_700_000_000_000);

test.each([0, 1, 123_456_789, 2 ** 32 - 1])("batch %d is sound, with keys of its own", (serial) => {
  const batch = template.stamp(template.allocate(), serial);
  expect(checkBatch(batch).recordCount).toBe(4);
  expect(batch.includes(template.key(serial, 3))).toBe(true);
  expect(batch.includes(template.key(7, 3))).toBe(false);
});

describe("reading a partition back", () => {
  const acknowledged = [0, 1, 2].map((serial) => ({ serial, baseOffset: 4 * serial }));
  const stored = (...serials: number[]) =>
    serials.map((serial, at) => {
      const batch = template.stamp(template.allocate(), serial);
      batch.writeBigInt64BE(BigInt(4 * at));
      return batch;
    });
  const check = (batches: Buffer[]) =>
    checkPartition(
      async (offset) => ({ end: 4 * batches.length, batches: batches.slice(offset / 4) }),
      template,
      acknowledged,
    );

  test("passes what was acknowledged", async () => {
    await expect(check(stored(0, 1, 2))).resolves.toBeUndefined();
  });

  test.each([
    ["lost", [0, 1]],
    ["repeated", [0, 1, 2, 2]],
    ["out of order", [0, 2, 1]],
  ])("fails on a batch that is %s", async (_, serials) => {
    await expect(check(stored(...serials))).rejects.toEqual(WRONG);
  });

  test("fails on one changed bit", async () => {
    const batches = stored(0, 1, 2);
    batches[1][2000] ^= 1;
    await expect(check(batches)).rejects.toEqual(WRONG);
  });
});

describe("checking a sorted map", () => {
  const entries = [1, 200, 4_999_999]
    .map((n) => [Buffer.from(keyOf(n)), Buffer.from(valueOf(n))] as const)
    .sort(([a], [b]) => a.compare(b));
  const scan = (order: number[]) => {
    const check = new ScanCheck(Buffer.alloc(16));
    for (const at of order) check.visit(...entries[at]);
    return check.seen;
  };

  test("a scan must be in order, with nothing twice", () => {
    expect(scan([0, 1, 2])).toBe(3);
    expect(() => scan([0, 2, 1])).toThrow(WRONG);
    expect(() => scan([0, 1, 1])).toThrow(WRONG);
  });

  test("a value must be its key's, as bytes or as text", () => {
    expect(() => checkValue(4_999_999, valueOf(4_999_999).toString())).not.toThrow();
    expect(() => checkValue(5, valueOf(6))).toThrow(WRONG);
    expect(() => checkValue(5, undefined)).toThrow(WRONG);
  });
});

test("a numbered message must come whole, once, and have been sent", () => {
  const wrong = expect.objectContaining({ code: "BENCH_WRONG_DATA" });
  const receipts = new Receipts(3);
  const copy = (number) => Buffer.from(receipts.payload(number));
  for (const bad of [null, copy(2).subarray(0, -1), new Receipts(3).payload(2), copy(3)])
    expect(() => receipts.note(bad)).toThrow(wrong);
  expect(receipts.note(copy(2))).toBe(2);
  expect(() => receipts.note(copy(2))).toThrow(wrong);
  expect(() => requireAll(receipts.count, 3)).toThrow(wrong);
});
