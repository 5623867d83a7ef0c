import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { compressSync } from "snappy";
import { describe, expect, test } from "vitest";
import {
  BATCH_HEADER_BYTES,
  compressBatch,
  decodeBatch,
  encodeBatch,
} from "../src/records/index.ts";
import { edited, failure, hex, runs, withBody } from "./support.ts";

const plain = encodeBatch(
  Array.from({ length: 300 }, (_, index) => ({
    key: `key ${index}`,
    value: index < 100 ? randomBytes(1000) : `value ${index} `.repeat(100),
  })),
);
const body = plain.subarray(BATCH_HEADER_BYTES);
const small = encodeBatch([{ key: "k", value: "abcdefgh".repeat(40), timestamp: 0 }]);

async function expectExactCap(batch: Buffer) {
  const records = await decodeBatch(batch, { maxInflatedBytes: body.length });
  expect(encodeBatch(records).equals(plain)).toBe(true);
  expect(await failure(() => decodeBatch(batch, { maxInflatedBytes: body.length - 1 }))).toBe(
    "PROTOCOL_TOO_LARGE",
  );
}

describe.each(["gzip", "snappy", "lz4", "zstd"] as const)("%s", (codec) => {
  test("inflates up to the cap and not a byte further", async () => {
    const batch = await compressBatch(plain, codec);
    expect(batch.length).toBeLessThan(plain.length / 2);
    await expectExactCap(batch);
  });

  test("fails with a typed error, or not at all, on any damage", async () => {
    const batch = await compressBatch(small, codec);
    const length = batch.length - BATCH_HEADER_BYTES;
    const cut = edited(batch.subarray(0, BATCH_HEADER_BYTES + (length >> 1)));
    expect(await failure(() => decodeBatch(cut))).toBe("PROTOCOL_INVALID_BATCH");

    const property = fc.asyncProperty(fc.nat(length - 1), fc.nat(255), async (at, byte) => {
      const damaged = edited(batch, (copy) => (copy[BATCH_HEADER_BYTES + at] = byte));
      expect([undefined, "PROTOCOL_INVALID_BATCH", "PROTOCOL_TOO_LARGE"]).toContain(
        await failure(() => decodeBatch(damaged)),
      );
    });
    await fc.assert(property, runs(200));
    expect(await decodeBatch(batch)).toEqual(await decodeBatch(small));
  });
});

test("reads snappy in Java's framing", async () => {
  const parts = [hex("82534e4150505900 00000001 00000001")];
  for (let at = 0; at < body.length; at += 32_768) {
    const block = compressSync(body.subarray(at, at + 32_768));
    parts.push(hex(block.length.toString(16).padStart(8, "0")), Buffer.from(block));
  }
  await expectExactCap(withBody(plain, Buffer.concat(parts), 2));
});

test("reads zstd that does not declare its size", async () => {
  const parts = [hex("28b52ffd 00 58")];
  for (let at = 0; at < body.length; at += 65_536) {
    const block = body.subarray(at, at + 65_536);
    const header = Buffer.alloc(3);
    header.writeUIntLE(block.length * 8 + (at + 65_536 >= body.length ? 1 : 0), 0, 3);
    parts.push(header, Buffer.from(block));
  }
  await expectExactCap(withBody(plain, Buffer.concat(parts), 4));
});

test.each([
  ["snappy that declares 4 GiB", 2, hex("ffffffff0f 00")],
  ["zstd that declares 1 TiB", 4, hex("28b52ffd e0 0000000000010000 010000")],
  [
    "zstd that repeats a byte for 1 GiB",
    4,
    hex(`28b52ffd 00 58 ${"02001000".repeat(8191)} 03001000`),
  ],
])("stops at the default cap on %s", async (_, codec, bomb) => {
  expect(await failure(() => decodeBatch(withBody(small, bomb, codec)))).toBe("PROTOCOL_TOO_LARGE");
});
