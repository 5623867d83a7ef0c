import { readdirSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { type Broker, type Progress, verifyDataDirectory } from "@varve/broker";
import { describe, expect, test } from "vitest";
import { encodeCheckpoint } from "../../store/dist/format/checkpoint.js";
import {
  all,
  contents,
  DAY,
  failsWith,
  fileStats,
  KIB,
  locate,
  Machine,
  padded,
  realBroker,
  temporaryDirectory,
  upTo,
} from "./support.ts";

const MIB = 1024 * KIB;

async function sendMany(broker: Broker, count: number, bytes = 5 * KIB, first = 0) {
  for (let n = first; n < first + count; n++)
    await broker.send("t", [{ key: `k${n}`, value: padded(n, bytes) }]);
}

async function expectWhole(broker: Broker, count: number) {
  expect(await contents(broker, "t")).toEqual(upTo(count).map((n) => `${n}:k${n}=${n}`));
  for (const n of [0, count >> 1, count - 1])
    expect((await broker.find(`k${n}`)).messages).toMatchObject([{ offset: n }]);
}

describe("the indexes", () => {
  test("are rebuilt with every topic, group and offset, after retention took the early segments", async () => {
    const machine = new Machine();
    let broker = await machine.open();
    await Promise.all([
      broker.topics.create("emptied", { partitions: 2, config: { "retention.ms": "1000" } }),
      broker.topics.create("deleted"),
      broker.topics.create("t", { config: { "retention.ms": "-1" } }),
    ]);
    await broker.send(
      "emptied",
      upTo(5).map(() => ({ value: "v", partition: 1 })),
    );
    await broker.groups.commit("offline", [{ topic: "emptied", partition: 1, offset: 4 }]);
    await broker.groups.commit("forgotten", [{ topic: "emptied", partition: 1, offset: 1 }]);
    // The first segment stays. The next, which deletes what the first one put, goes.
    await sendMany(broker, 1, 34 * KIB);
    for (const n of upTo(6)) {
      await broker.send("passing", [{ value: padded(n, 40 * KIB) }]);
      if (n === 0)
        await Promise.all([
          broker.topics.delete("deleted"),
          broker.groups.forget("forgotten", "emptied"),
        ]);
    }
    machine.age(8 * DAY);
    await broker.cleanUp();
    const sealed = fileStats(broker).log.segments.filter(({ state }) => state === "sealed");
    expect(sealed.map(({ start }) => start)).toEqual([0]);
    const topics = broker.topics.list();
    await broker.close();
    await machine.deleteIndex();

    broker = await machine.open();
    expect(broker.topics.list()).toEqual(topics);
    expect(await all(broker.groups.positions("emptied"))).toMatchObject([
      { group: "offline", partition: 1, offset: 4 },
    ]);
    expect([broker.offsets("emptied", 1), broker.offsets("passing", 0)]).toEqual([
      { start: 5, end: 5 },
      { start: 6, end: 6 },
    ]);
    await expectWhole(broker, 1);
    expect(machine.codes).toEqual(["index-rebuilding", "index-rebuilt"]);
  });

  test("cost a restart what the tail costs, however long the history", async () => {
    const callsAfter = async (history: number) => {
      const machine = new Machine({ segmentBytes: 4 * MIB, poolBytes: 2 * MIB, keyIndex: {} });
      let broker = await machine.open();
      await sendMany(broker, history, 100 * KIB);
      await machine.pass(5500, 500);
      await sendMany(broker, 20, 10 * KIB, history);
      machine.kill();

      const progress: Progress[] = [];
      broker = await machine.open({ onProgress: (step) => progress.push(step) });
      await machine.disk.idle();
      const { steps } = machine.disk;
      await expectWhole(broker, history + 20);
      return { steps, ...progress.at(-1)!, segments: fileStats(broker).log.segments.length };
    };
    const [short, long] = [await callsAfter(10), await callsAfter(500)];
    expect(long).toMatchObject({ phase: "replaying", totalBytes: short.totalBytes });
    // Each segment's header is read: an open, a read, a size and a close.
    expect(long.steps - short.steps).toBeLessThanOrEqual(4 * (long.segments - short.segments) + 20);
  });

  test("save a replayed tail while the broker serves, and lose nothing if they never do", async () => {
    const machine = new Machine();
    const first = await machine.open();
    await sendMany(first, 5);
    await machine.pass(5500, 500);
    await sendMany(first, 5, 5 * KIB, 5);
    machine.kill();

    // Opening the tree writes to it too, so only what follows the replay is held.
    let [replayed, held] = [false, 0];
    machine.disk.intercept(({ operation, path }) =>
      replayed && operation === "write" && path === "/data/index/btree"
        ? new Promise(() => held++)
        : undefined,
    );
    const broker = await machine.open({ onProgress: () => (replayed = true) });
    await sendMany(broker, 5, 5 * KIB, 10);
    await expectWhole(broker, 15);
    expect(held).toBeGreaterThan(0);
    machine.cutPower();
    await expectWhole(await machine.open(), 15);
  });

  test("resume a rebuild where it stopped, whether it was asked to or killed", async () => {
    const machine = new Machine({ segmentBytes: 4 * MIB, poolBytes: 2 * MIB });
    const first = await machine.open();
    await sendMany(first, 800, 100 * KIB);
    await first.close();
    await machine.deleteIndex();

    const remaining: number[] = [];
    for (const how of ["abort", "kill", "cut"]) {
      const stop = new AbortController();
      const { disk } = machine;
      const onProgress = ({ doneBytes, totalBytes }: Progress) => {
        if (remaining.at(-1) !== totalBytes) remaining.push(totalBytes);
        if (doneBytes < 20 * MIB) return;
        if (how === "abort") stop.abort(new Error("enough"));
        else if (how === "kill") disk.kill();
        else disk.cutPower();
      };
      await expect(machine.open({ signal: stop.signal, onProgress })).rejects.toThrow(
        how === "abort" ? "enough" : "EIO",
      );
      machine.kill();
    }
    expect(remaining).toHaveLength(3);
    for (const n of [1, 2]) expect(remaining[n - 1]! - remaining[n]!).toBeGreaterThan(12 * MIB);
    await expectWhole(await machine.open(), 800);
  });

  test("are rebuilt when they are ahead of the log, cover another history, or belong to another log", async () => {
    const machine = new Machine();
    let broker = await machine.open();
    await sendMany(broker, 10);
    await broker.backUp("/backup");
    await sendMany(broker, 10, 5 * KIB, 10);
    await broker.close();
    const putBack = await machine.copyIndex();

    const rebuildsBecause = async (reason: RegExp, count: number) => {
      await putBack();
      machine.events.length = 0;
      broker = await machine.open();
      expect(machine.events[0]).toMatchObject({
        code: "index-rebuilding",
        message: expect.stringMatching(reason),
      });
      await expectWhole(broker, count);
    };
    const replaceLog = async (from: string) => {
      for (const name of await machine.disk.list("/data/commitlog"))
        await machine.disk.remove(`/data/commitlog/${name}`);
      for (const name of await machine.disk.list(from))
        await machine.write(`/data/commitlog/${name}`, machine.disk.contents(`${from}/${name}`));
    };
    await replaceLog("/backup/commitlog");
    await rebuildsBecause(/ahead of the log/, 10);
    machine.age(1000);
    await sendMany(broker, 20, 5 * KIB, 10);
    await broker.close();
    await rebuildsBecause(/another history/, 30);
    await broker.close();

    const stranger = await machine.open({ dataDir: "/other" });
    await sendMany(stranger, 40);
    await stranger.close();
    await replaceLog("/other/commitlog");
    await rebuildsBecause(/another log/, 40);
  });

  test.each(["btree", "keys"] as const)(
    "are rebuilt under a running broker when a read finds %s damaged",
    async (which) => {
      const machine = new Machine({ indexCacheBytes: 0 });
      const broker = await machine.open();
      await sendMany(broker, 600, 100);
      await machine.pass(5500, 500);
      for (const path of await machine.indexFiles(which)) {
        machine.disk.overwrite(path, 0, Buffer.alloc(machine.disk.contents(path).length, 0xaa));
      }
      const seen = new Set<string>();
      machine.disk.intercept(() => {
        if (broker.recovering) seen.add(broker.recovering.phase);
        return undefined;
      });

      await expectWhole(broker, 600);
      expect([machine.codes, [...seen], broker.recovering]).toEqual([
        ["index-failed", "index-rebuilt"],
        ["rebuilding"],
        undefined,
      ]);
      await sendMany(broker, 1, 100, 600);
      await broker.close();
      await machine.expectSound();
    },
  );

  test.for([
    { offsets: 1, sooner: true },
    { offsets: 2000, sooner: false },
  ])(
    "take a checkpoint after 64 MiB of log only if it is cheap ($offsets other changes)",
    async ({ offsets, sooner }) => {
      const broker = await new Machine({ segmentBytes: 32 * MIB, poolBytes: 32 * MIB }).open();
      await broker.topics.create("wide", { partitions: offsets });
      await broker.groups.commit(
        "g",
        upTo(offsets).map((partition) => ({ topic: "wide", partition, offset: 0 })),
      );
      await sendMany(broker, 90, MIB);
      await expect.poll(() => fileStats(broker).index.checkpointed > 64 * MIB).toBe(sooner);
      await broker.close();
    },
  );

  test("come to rest when they fail after the log has", async () => {
    const machine = new Machine({ checkpointBytes: 4 * KIB });
    const broker = await machine.open();
    await broker.topics.create("t", { partitions: 200 });
    let failIndex = () => {};
    const verdict = new Promise<"EIO">((resolve) => (failIndex = () => resolve("EIO")));
    machine.disk.intercept(({ operation, path }) =>
      operation === "sync" && path.includes("btree") ? verdict : undefined,
    );
    const offsets = upTo(200).map((partition) => ({ topic: "t", partition, offset: 0 }));
    for (const group of ["starts a checkpoint", "wants the next"])
      await broker.groups.commit(group, offsets);
    machine.disk.failNext("sync", "EIO", /commitlog\/\d+$/);
    await expect(sendMany(broker, 1)).rejects.toMatchObject(failsWith("BROKER_STORAGE_FAILED"));
    const { steps } = machine.disk;
    failIndex();
    for (const _ of upTo(2000)) await new Promise(setImmediate);
    expect(machine.disk.steps - steps).toBeLessThan(100);
    await broker.close();
  });

  test("do not hold up a close with a rebuild, though a cleanup waits for it", async () => {
    const machine = new Machine({ segmentBytes: MIB, indexCacheBytes: 0 });
    const broker = await machine.open();
    await sendMany(broker, 300, 50 * KIB);
    await machine.pass(5500, 500);
    machine.disk.overwrite(
      "/data/index/btree",
      0,
      Buffer.alloc(machine.disk.contents("/data/index/btree").length),
    );
    const calls = Promise.allSettled([contents(broker, "t"), broker.cleanUp()]);
    while (!broker.recovering) await new Promise(setImmediate);
    await broker.close();
    expect(machine.codes).not.toContain("index-rebuilt");
    expect(await calls).toMatchObject([
      { reason: failsWith("BROKER_CLOSED") },
      { reason: failsWith("BROKER_CLOSED") },
    ]);
    await expectWhole(await machine.open(), 300);
  });

  test("keep the old kind until the new one is built, since the log may prove damaged", async () => {
    const dataDir = temporaryDirectory();
    const broker = await realBroker({ dataDir });
    await sendMany(broker, 10);
    await broker.close();
    const file = await open(join(dataDir, "commitlog", "0".repeat(20)), "r+");
    await file.write("damage", 13_000);
    await file.close();
    await expect(realBroker({ dataDir, index: "leveldb" })).rejects.toMatchObject(
      failsWith("BROKER_DAMAGED"),
    );
    expect(await contents(await realBroker({ dataDir }), "t", { from: 9 })).toEqual(["9:k9=9"]);
  });

  test("work at positions close to 2^53", async () => {
    const machine = new Machine();
    // No public call gets a log this far in a test's time.
    const [logId, start] = [Buffer.alloc(16, 1), 2 ** 53 - 2 ** 30];
    const checkpoint = {
      logId,
      sequence: 2,
      position: start,
      discarding: false,
      gaps: [{ start: 0, end: start }],
      damage: [],
    };
    await machine.disk.makeDirectory("/data/commitlog");
    await machine.write("/data/commitlog/checkpoint.0", encodeCheckpoint(checkpoint));
    let broker = await machine.open();
    await sendMany(broker, 20);
    await broker.send("gone", [{ value: padded("", 50 * KIB) }]);
    await broker.topics.delete("gone");
    await broker.cleanUp();
    await broker.close();
    await machine.expectSound();
    broker = await machine.open();
    await expectWhole(broker, 20);
    expect(fileStats(broker).index.checkpointed).toBeGreaterThan(start);
  });

  test("are opened again after a failed write, and stop the broker only if that keeps happening", async () => {
    const machine = new Machine();
    const broker = await machine.open();
    await sendMany(broker, 5);
    machine.disk.failNext("sync", "EIO", /btree/);
    await machine.pass(5500, 500);
    await sendMany(broker, 5, 100, 5);
    await expectWhole(broker, 10);

    machine.disk.intercept(({ operation, path }) =>
      operation === "sync" && path.includes("btree") ? "EIO" : undefined,
    );
    await machine.pass(5500, 500);
    await expect(sendMany(broker, 1)).rejects.toMatchObject(
      failsWith("BROKER_STORAGE_FAILED", /cannot be recovered/),
    );
    await broker.close();
    machine.cutPower();
    await expectWhole(await machine.open(), 10);
  });

  test("are rebuilt when their kind is changed, and the old kind is removed", async () => {
    const dataDir = temporaryDirectory();
    let count = 0;
    for (const index of ["btree", "leveldb", "leveldb", "btree"] as const) {
      const broker = await realBroker({ dataDir, index });
      await sendMany(broker, 20, 100, count);
      await expectWhole(broker, (count += 20));
      await broker.close();
      expect(readdirSync(join(dataDir, "index")).includes("btree")).toBe(index === "btree");
      expect(await verifyDataDirectory({ dataDir })).toMatchObject({
        ok: true,
        indexChecked: true,
      });
    }
  });
});

describe("the log", () => {
  test("keeps every acknowledged send, offset and topic through a power cut", async () => {
    const machine = new Machine();
    let broker = await machine.open();
    for (const n of upTo(10)) {
      await broker.topics.create(`t${n}`);
      await sendMany(broker, 1, 20 * KIB, n);
      await broker.groups.commit("g", [{ topic: "t", partition: 0, offset: n }]);
      machine.cutPower();
      broker = await machine.open();
      expect([
        broker.topics.list().length,
        (await broker.groups.position("g", "t", 0))?.offset,
      ]).toEqual([n + 2, n]);
      await expectWhole(broker, n + 1);
    }
  });

  test("stops writing after a failed sync, and still serves what it had", async () => {
    const machine = new Machine();
    const broker = await machine.open();
    await sendMany(broker, 3);
    machine.disk.failNext("sync", "EIO", /commitlog\/0+$/);
    for (const _ of upTo(2))
      await expect(sendMany(broker, 1, 100, 3)).rejects.toMatchObject(
        failsWith("BROKER_STORAGE_FAILED"),
      );
    expect(machine.codes).toEqual(["writing-stopped"]);
    await expectWhole(broker, 3);
  });

  test("gives the offsets of sends that it could not take in time to later ones", async () => {
    const machine = new Machine();
    const broker = await machine.open();
    await sendMany(broker, 1);
    await machine.disk.idle();
    let letThrough = () => {};
    const gate = new Promise<void>((resolve) => (letThrough = resolve));
    machine.disk.intercept(({ operation, path }) =>
      operation === "allocate" && path.endsWith(".tmp") ? gate : undefined,
    );
    const sends = upTo(6).map((n) =>
      sendMany(broker, 1, 25 * KIB, 1 + n).then(
        () => "stored",
        ({ code }) => code,
      ),
    );
    await sends[0];
    machine.clock.advance(5000);
    const outcomes = await Promise.all(sends);
    expect(outcomes.join()).toMatch(/^(stored,)+(BROKER_BUSY,?){2,}$/);
    letThrough();
    await sendMany(broker, 3, 25 * KIB, 1 + outcomes.indexOf("BROKER_BUSY"));
    await expectWhole(broker, 4 + outcomes.indexOf("BROKER_BUSY"));
  });

  test("serves all around damage, names it, and is not rebuilt over it unasked", async () => {
    const machine = new Machine();
    let broker = await machine.open();
    await sendMany(broker, 10);
    const position = fileStats(broker).log.pointers.written;
    await sendMany(broker, 20, 5 * KIB, 10);
    await broker.close();
    const [file, at] = locate(position);
    machine.disk.flipBit(file, at + 1000);

    broker = await machine.open();
    const read: number[] = [];
    const damaged = failsWith("BROKER_DAMAGED", new RegExp(`${file}.*${position}`));
    await expect(async () => {
      for await (const { offset } of broker.read("t")) read.push(offset);
    }).rejects.toMatchObject(damaged);
    expect([read, (await contents(broker, "t", { from: 11 })).length]).toEqual([upTo(10), 19]);
    await expect(broker.find("k10")).rejects.toMatchObject(damaged);
    expect(machine.events).toMatchObject([
      { level: "error", code: "damage-found", message: damaged.message },
    ]);
    expect(fileStats(broker).damage).toEqual([{ file, position }]);
    await broker.close();
    await machine.deleteIndex();
    await expect(machine.open()).rejects.toMatchObject(failsWith("BROKER_DAMAGED", /varve repair/));
  });
});
