import { deepStrictEqual } from "node:assert";
import { SeededRandom, SimulatedDisk } from "@varve/store/testing";
import { describe, expect, test } from "vitest";
import { codeOf, expectCode, seeds, text, upTo } from "./support/index.ts";
import { addUpTo, allOffsets, DIRECTORY, openKeys } from "./support/keys.ts";
import { cutAtEveryStep, ignoring } from "./support/power-cuts.ts";

/** Checkpoint n, marked n, holds the first n entries. The second file is dropped on the way. */
const story = {
  async run(disk, progress = { begun: 0, durable: 0 }) {
    await using index = await openKeys(disk);
    progress.durable = Number(index.mark ?? 0);
    for (const count of [30, 70, 200, 350].filter((count) => count > progress.durable)) {
      await addUpTo(index, progress.durable, count);
      progress.begun = Math.max(progress.begun, count);
      await index.checkpoint(text(count));
      progress.durable = count;
      await index.dropFiles(({ minTime }) => minTime === 100);
    }
  },
  async check(disk) {
    await using index = await openKeys(disk);
    const count = Number(index.mark ?? 0);
    const { entries } = await index.verify();
    const dropped = count >= 200 && entries < count ? 100 : 0;
    deepStrictEqual(await allOffsets(index), upTo(count).toSpliced(100, dropped));
    return count;
  },
};

describe("a power cut", () => {
  test.each(seeds(2))("at any step leaves exactly one checkpoint (seed %i)", async (seed) => {
    expect(await cutAtEveryStep(story, seed)).toBeGreaterThan(60);
  });

  test.each([
    ["the sync of a journal", ignoring("sync", (_, path) => path.endsWith(".journal"))],
    ["the sync of a full file", ignoring("sync", (_, path) => path.endsWith(".keys"))],
    ["the sync of a checkpoint", ignoring("sync", (_, path) => path.endsWith(".new"))],
    ["the sync of the directory", ignoring("syncDirectory")],
  ])("is seen to lose data when the disk ignores %s", async (_, prepare) => {
    await expect(cutAtEveryStep(story, 1, prepare)).rejects.toThrow(/damaged|cut/);
  });
});

describe("damage", () => {
  const FILES = ["checkpoint", "000000000002.keys", "000000000003.journal"];

  async function written() {
    const disk = new SimulatedDisk({ seed: 1 });
    await story.run(disk);
    return disk;
  }

  test.each(FILES)(
    "anywhere in %s is found by verify, and never misleads a query",
    async (name) => {
      const disk = await written();
      const path = `${DIRECTORY}/${name}`;
      const random = new SeededRandom(1);
      for (let byte = 0; byte < disk.contents(path).length; byte += 1 + random.below(byte / 8)) {
        disk.flipBit(path, byte, byte % 8);
        const code = await codeOf(async () => {
          await using index = await openKeys(disk, { cacheBytes: random.pick([0, 10_000]) });
          const query = async () =>
            deepStrictEqual(await allOffsets(index), upTo(350).toSpliced(100, 100));
          expect([undefined, "INDEX_DAMAGED"]).toContain(await codeOf(query));
          await index.verify();
        });
        expect(code, `byte ${byte}`).toBe("INDEX_DAMAGED");
        disk.flipBit(path, byte, byte % 8);
      }
    },
  );

  test.each(FILES.slice(1))("by the loss of %s is found on opening", async (name) => {
    const disk = await written();
    await disk.remove(`${DIRECTORY}/${name}`);
    await expectCode(openKeys(disk), "INDEX_DAMAGED");
  });

  test("by the loss of the checkpoint leaves an index that says it is new", async () => {
    const disk = await written();
    await disk.remove(`${DIRECTORY}/checkpoint`);
    expect(await story.check(disk)).toBe(0);
    expect(await disk.list(DIRECTORY)).toEqual([]);
  });

  test("by another index's file of the same name is found by a query", async () => {
    const [disk, other] = [await written(), await written()];
    const path = `${DIRECTORY}/${FILES[1]}`;
    disk.overwrite(path, 0, other.contents(path));
    for (const cacheBytes of [0, 10_000]) {
      await using index = await openKeys(disk, { cacheBytes });
      await expectCode(allOffsets(index), "INDEX_DAMAGED");
    }
  });
});

describe("a call that fails", () => {
  test.each(["ENOSPC", "EIO"])("with %s at any step loses nothing", async (errno) => {
    const codes = new Set();
    for (let step = 1; ; step++) {
      const disk = new SimulatedDisk({ seed: step });
      const index = await openKeys(disk);
      await addUpTo(index, 0, 30);
      await index.checkpoint(text(30));
      const failing = disk.steps + step;
      const stop = disk.intercept((call) => (call.step === failing ? errno : undefined));
      await addUpTo(index, 30, 150);
      codes.add(await codeOf(index.checkpoint(text(150))));
      stop();
      if (disk.steps < failing) break;
      expect(await allOffsets(index)).toEqual(upTo(150));

      await addUpTo(index, 150, 160);
      const code = await codeOf(index.checkpoint(text(160)));
      if (errno === "EIO") expect(code).toBe("INDEX_WRITE_FAILED");
      expect(code ? [30, 150] : [160]).toContain(await story.check(disk.cutPower()));
    }
    expect(codes).toContain(errno === "EIO" ? "INDEX_WRITE_FAILED" : "INDEX_DISK_FULL");
  });

  test("on a full disk can be mended by dropping files, after a restart too", async () => {
    const first = new SimulatedDisk({ seed: 1 });
    const writer = await openKeys(first);
    await addUpTo(writer, 0, 500);
    await writer.checkpoint(text(500));
    const disk = first.cutPower();
    disk.capacityBytes = disk.usedBytes;

    await using index = await openKeys(disk);
    await addUpTo(index, 500, 700);
    const waiting = index.whenWritable();
    await expectCode(index.checkpoint(text(700)), "INDEX_DISK_FULL");
    expect(index.writable).toBe(false);
    expect(await index.dropFiles(({ maxTime }) => maxTime < 300)).toBe(3);
    await Promise.all([index.checkpoint(text(700)), waiting]);
    expect(await allOffsets(index)).toEqual(upTo(700).slice(300));
  });

  test("in what a checkpoint waits for leaves the last one, and the next succeeds", async () => {
    const disk = new SimulatedDisk({ seed: 1 });
    const index = await openKeys(disk);
    await addUpTo(index, 0, 150);
    const before = Promise.reject(new Error("not flushed"));
    await expect(index.checkpoint(text("a longer mark"), { before })).rejects.toThrow(
      "not flushed",
    );
    expect(await disk.list(DIRECTORY)).not.toContain("checkpoint");
    await index.checkpoint(text(150));
    expect(await story.check(disk.cutPower())).toBe(150);
  });
});
