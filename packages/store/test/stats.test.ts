import { expect, test } from "vitest";
import { fill, labelled, labels, Machine, SEGMENT, SEGMENT_FILE } from "./support.ts";

test("segments show their range, size, age and state, also after a restart", async () => {
  const machine = new Machine();
  const log = await machine.open();
  const began = machine.clock.now();
  await log.append(labelled(0, 8000));
  await machine.pass(300);
  await log.append(labelled(1, 8000));
  await machine.pass(50);
  const common = { sizeBytes: SEGMENT, mapped: false, locked: false };
  expect(log.stats().segments).toEqual([
    {
      ...common,
      name: "00000000000000000000",
      start: 0,
      end: SEGMENT,
      state: "sealed",
      firstStoreTime: began,
      ageMs: 350,
    },
    {
      ...common,
      name: "00000000000000016384",
      start: SEGMENT,
      end: 2 * SEGMENT,
      state: "active",
      firstStoreTime: began + 300,
      ageMs: 50,
    },
    {
      ...common,
      name: "00000000000000032768",
      start: 2 * SEGMENT,
      end: 3 * SEGMENT,
      state: "spare",
    },
  ]);
  machine.cutPower();
  expect((await machine.open()).stats().segments.map(({ ageMs }) => ageMs)).toEqual([
    1350,
    1050,
    undefined,
  ]);
});

test("the log shows its settings, pointers, commits, syncs and last recovery", async () => {
  const machine = new Machine({ segmentBytes: 16 * SEGMENT });
  const log = await machine.open();
  expect(log.stats().syncs).toEqual({ count: 0, latencyMs: { p50: 0, p99: 0, max: 0 } });
  const delays = [1, 2, 30];
  machine.disk.intercept(({ operation, path }) => {
    if (operation === "sync" && SEGMENT_FILE.test(path)) machine.clock.advance(delays.shift() ?? 0);
    return undefined;
  });
  await fill(log, 3);
  expect(JSON.parse(JSON.stringify(log.stats()))).toMatchObject({
    id: expect.stringMatching(/^[\da-f]{32}$/),
    directory: "/log",
    state: "open",
    flush: "sync",
    writePath: "pooled",
    directIo: true,
    pointers: { written: 16_384, committed: 16_384, flushed: 16_384 },
    commits: 3,
    syncs: { count: 3, latencyMs: { p50: 2, p99: 30, max: 30 } },
    recovery: { outcome: "created", damage: [] },
  });
  await log.close();
  expect(log.stats().state).toBe("closed");
});

test("one segment of an asynchronous log is active, and an unsynced sealed one can be removed", async () => {
  const machine = new Machine({ flush: "async" });
  const log = await machine.open();
  await fill(log, 3, 10_000);
  await machine.disk.idle();
  expect(log.pointers.flushed).toBeLessThan(SEGMENT);
  expect(log.stats().segments.map(({ state }) => state)).toEqual([
    "sealed",
    "sealed",
    "active",
    "spare",
  ]);
  await log.removeSegment(SEGMENT);
  machine.cutPower();
  const reopened = await machine.open();
  expect([await labels(reopened), await reopened.verify()]).toEqual([["0", "2"], []]);
});

test("segmentAt and allocatedEnd follow allocation and removal", async () => {
  const machine = new Machine();
  const log = await machine.open();
  await fill(log, 2, 10_000);
  await log.removeSegment(0);
  await machine.disk.idle();
  expect(log.allocatedEnd).toBe(4 * SEGMENT);
  const second = { start: SEGMENT, end: 2 * SEGMENT };
  const positions = [SEGMENT - 1, SEGMENT, 2 * SEGMENT - 1, 4 * SEGMENT];
  expect(positions.map((at) => log.segmentAt(at))).toEqual([undefined, second, second, undefined]);
});

test("a mark that enters the spare segment has another allocated", async () => {
  const machine = new Machine({ reserveBytes: 0 });
  const log = await machine.open();
  await machine.disk.idle();
  await log.append(labelled(0, 10_000));
  await machine.disk.idle();
  await machine.pass(1000);
  expect(log.stats().segments.map(({ state }) => state)).toEqual(["sealed", "active", "spare"]);
});
