import { describe, expect, test } from "vitest";
import {
  fill,
  KIB,
  labelled,
  labelOf,
  labels,
  Machine,
  SEGMENT_FILE,
  upTo,
  watch,
  WRITE_PATHS,
} from "./support.ts";

// The simulated clock stands still unless moved, so whatever waited for a timer would hang here.
describe.each(WRITE_PATHS)("the %s path", (writePath) => {
  const roomy = () => new Machine({ writePath, segmentBytes: 1024 * KIB, poolBytes: 1024 * KIB });

  test("a lone writer gets one sync for each append, and waits for no timer", async () => {
    const machine = roomy();
    const log = await machine.open();
    const syncs = machine.record("sync", SEGMENT_FILE);
    await fill(log, 10);
    expect(syncs).toHaveLength(10);
  });

  test("appends made during a sync share the next, and none is seen or done before its own", async () => {
    const machine = roomy();
    const log = await machine.open();
    const syncs = machine.record("sync", SEGMENT_FILE);
    const resume = machine.hold("sync", SEGMENT_FILE);
    const first = log.append(labelled(0));
    await expect.poll(() => syncs.length).toBe(1);
    const others = upTo(50)
      .slice(1)
      .map((n) => log.append(labelled(n)));
    const any = watch(Promise.race([first, ...others]));

    expect(await labels(log)).toEqual([]);
    await expect(log.read(4096)).rejects.toMatchObject({ code: "STORE_NO_FRAME" });
    expect(any.outcome).toBe("pending");
    const { written, committed, flushed } = log.pointers;
    expect(written).toBeGreaterThan(committed);
    expect(committed).toBeGreaterThanOrEqual(flushed);
    resume();
    await Promise.all([first, ...others]);
    expect(syncs).toHaveLength(2);
    expect(await labels(log)).toEqual(upTo(50));
  });

  test.each([
    ["count", { everyFrames: 5 }],
    ["size", { everyBytes: 5000 }],
  ])("asynchronous flush syncs by %s", async (_, flush) => {
    const machine = roomy();
    const log = await machine.open({ flush });
    await log.append(labelled("first"), { sync: true });
    await log.flush();
    for (let round = 1; round < 3; round++) {
      await fill(log, 4);
      await machine.disk.idle();
      expect(log.stats().syncs.count).toBe(round);
      await log.append(labelled(4));
      await machine.disk.idle();
      expect(log.stats().syncs.count).toBe(round + 1);
      expect(log.pointers.flushed).toBe(log.pointers.written);
    }
  });

  test("asynchronous flush syncs by the age of the oldest frame, whatever the time of day", async () => {
    const machine = roomy();
    const log = await machine.open({ flush: { everyMs: 300 } });
    await log.append(labelled(0));
    await machine.pass(200);
    machine.clock.jumpTo(0);
    await log.append(labelled(1));
    await machine.pass(99);
    expect(log.pointers.flushed).toBe(0);
    await machine.pass(1);
    machine.cutPower();
    expect(await labels(await machine.open())).toEqual(upTo(2));
  });

  test.each(["flush()", "sync on one append", "close()"])(
    "%s makes all before it durable",
    async (how) => {
      const machine = roomy();
      const log = await machine.open({ flush: "async" });
      await fill(log, 20);
      expect(log.pointers.flushed).toBe(0);
      await log.append(labelled(20), { sync: how === "sync on one append" });
      if (how === "flush()") await log.flush();
      if (how === "close()") await log.close();
      expect(log.pointers.flushed).toBe(log.pointers.written);
      machine.cutPower();
      expect(await labels(await machine.open())).toEqual(upTo(21));
    },
  );

  test("close says so if a sync in the background failed, and unlocks all the same", async () => {
    const machine = roomy();
    const log = await machine.open({ flush: "async" });
    await fill(log, 2);
    machine.disk.failNext("sync", "EIO", SEGMENT_FILE);
    await machine.pass(500);
    await expect(log.close()).rejects.toMatchObject({ code: "STORE_WRITE_FAILED" });
    await machine.open();
  });

  test("an asynchronous append survives the death of its process", async () => {
    const machine = roomy();
    await fill(await machine.open({ flush: "async" }), 20);
    machine.kill();
    expect(await labels(await machine.open())).toEqual(upTo(20));
  });

  test("a follower of an asynchronous log may ask for synced frames only", async () => {
    const machine = roomy();
    const log = await machine.open({ flush: "async" });
    const next = log.frames({ follow: true, upTo: "flushed" }).next();
    const state = watch(next);
    await log.append(labelled(0));
    await machine.disk.idle();
    expect([await labels(log), state.outcome]).toEqual([["0"], "pending"]);
    await log.flush();
    expect(labelOf((await next).value.payload)).toBe("0");
  });
});
