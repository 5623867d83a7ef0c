import { join } from "node:path";
import {
  destroyBTree,
  destroyLevelIndex,
  KEY_BYTES_MAX,
  MARK_BYTES_MAX,
  openBTree,
  openLevelIndex,
  VALUE_BYTES_MAX,
} from "@varve/index";
import { SeededRandom, SimulatedClock } from "@varve/store/testing";
import { describe, expect, test } from "vitest";
import {
  expectCode,
  KIB,
  numbered,
  temporaryDirectory,
  text,
  until,
  upTo,
} from "./support/index.ts";
import { contentsOf } from "./support/sorted-map.ts";

describe.each([
  { name: "B+tree", open: openBTree, destroy: destroyBTree },
  { name: "LevelDB", open: openLevelIndex, destroy: destroyLevelIndex },
])("$name", ({ open, destroy }) => {
  const newPath = () => join(temporaryDirectory(), "index");

  test("takes the longest key, value and mark, and refuses one byte more", async () => {
    const path = newPath();
    const random = new SeededRandom(1);
    const [key, value, mark] = [KEY_BYTES_MAX, VALUE_BYTES_MAX, MARK_BYTES_MAX].map((size) =>
      random.bytes(size),
    );
    const longer = (bytes) => Buffer.concat([bytes], bytes.length + 1);
    const index = await open(path);
    await expectCode(() => index.put(longer(key), value), "INDEX_TOO_LARGE");
    await expectCode(() => index.put(key, longer(value)), "INDEX_TOO_LARGE");
    await expectCode(index.get(longer(key)), "INDEX_TOO_LARGE");
    await expectCode(() => index.delete(longer(key)), "INDEX_TOO_LARGE");
    await expectCode(index.range({ gte: longer(key) }), "INDEX_TOO_LARGE");
    await expectCode(index.checkpoint(longer(mark)), "INDEX_TOO_LARGE");
    index.put(key, value);
    await index.checkpoint(mark);
    await index.close();

    await using reopened = await open(path);
    expect((await reopened.get(key)).equals(value)).toBe(true);
    expect(reopened.mark).toEqual(mark);
  });

  test("applies none of a write that has one bad change", async () => {
    await using index = await open(newPath());
    const good = { key: text("a"), value: text(1) };
    await expectCode(
      () => index.write([good, { key: "b", value: text(2) }]),
      "INDEX_INVALID_ARGUMENT",
    );
    await expectCode(() => index.write([good, { key: Buffer.alloc(2000) }]), "INDEX_TOO_LARGE");
    const value = Buffer.alloc(VALUE_BYTES_MAX);
    const over256MiB = upTo(64).map((i) => ({ key: numbered(i), value }));
    await expectCode(() => index.write([good, ...over256MiB]), "INDEX_TOO_LARGE");
    expect(await contentsOf(index)).toEqual([]);
  });

  test("refuses settings and limits that make no sense", async () => {
    for (const options of [
      { cacheBytes: -1 },
      { checkpointIntervalMs: 0 },
      { checkpointBytes: 1.5 },
    ]) {
      await expectCode(open(newPath(), options), "INDEX_INVALID_ARGUMENT");
    }
    await using index = await open(newPath());
    await expectCode(index.range({ limit: 0 }), "INDEX_INVALID_ARGUMENT");
  });

  test("shares no memory with its caller", async () => {
    await using index = await open(newPath());
    const [key, value] = [text("key"), text("value")];
    index.put(key, value);
    key.fill(0);
    value.fill(0);
    for (let round = 0; round < 3; round++) {
      expect(await contentsOf(index)).toEqual([["key", "value"]]);
      (await index.get(text("key"))).fill(0);
      for (const entry of (await index.range()).entries) entry.value.fill(0);
      await index.checkpoint();
    }
  });

  test("checkpoints by itself after 5 s, after enough bytes, and on closing", async () => {
    const path = newPath();
    const clock = new SimulatedClock();
    let marks = 0;
    const onCheckpoint = () => ({ mark: text(++marks) });
    const index = await open(path, { clock, checkpointBytes: 10 * KIB, onCheckpoint });
    index.put(text("a"), text(1));
    clock.advance(4999);
    expect(marks).toBe(0);
    clock.advance(1);
    await until(() => index.stats().checkpoints === 1);
    index.put(text("b"), Buffer.alloc(10 * KIB));
    await until(() => index.stats().checkpoints === 2);
    index.put(text("c"), text(3));
    await index.close();

    await using reopened = await open(path);
    expect(reopened.mark).toEqual(text(3));
    expect(await reopened.verify()).toEqual({ entries: 3 });
  });

  test("bounds the writes that wait for a checkpoint", async () => {
    await using index = await open(newPath(), { autoCheckpoint: false, dirtyBytesMax: 64 * KIB });
    let count = 0;
    const put = () => index.put(numbered(count++), Buffer.alloc(KIB));
    while (index.writable) put();
    const waiting = index.whenWritable();
    await expectCode(() => {
      while (count < 200) put();
    }, "INDEX_FULL");
    expect(index.dirtyBytes).toBeLessThan(130 * KIB);
    await Promise.all([index.checkpoint(), waiting]);
    expect(await index.verify()).toEqual({ entries: count - 1 });
    put();
  });

  test("has one user at a time, and can be destroyed only when closed", async () => {
    const path = newPath();
    await destroy(path);
    const index = await open(path);
    index.put(text("a"), text(1));
    await expectCode(open(path), "INDEX_LOCKED");
    await expectCode(destroy(path), "INDEX_LOCKED");
    await index.close();
    await expectCode(index.get(text("a")), "INDEX_CLOSED");
    await expectCode(() => index.put(text("a"), text(2)), "INDEX_CLOSED");

    await destroy(path);
    await using fresh = await open(path);
    expect(fresh.mark).toBeUndefined();
    expect(await contentsOf(fresh)).toEqual([]);
  });
});
