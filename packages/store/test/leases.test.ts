import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { openLog, systemDisk } from "@varve/store";
import { SimulatedClock } from "@varve/store/testing";
import koffi from "koffi";
import { describe, expect, test } from "vitest";
import {
  fill,
  KIB,
  labelled,
  labelOf,
  located,
  Machine,
  realLog,
  temporaryDirectory,
  upTo,
  WRITE_PATHS,
} from "./support.ts";

describe.each(WRITE_PATHS)("the %s path", (writePath) => {
  const small = { writePath, segmentBytes: 64 * KIB, poolBytes: 256 * KIB, maxOpenSegments: 4 };

  test("a lease is a view, not a copy", async () => {
    const log = await realLog({ writePath });
    const locations = located(await fill(log, 1));
    const [[one], [other]] = [
      (await log.lease(locations)).payloads,
      (await log.lease(locations)).payloads,
    ];
    expect(koffi.address(one!)).toBe(koffi.address(other!));
  });

  test("leases that are never released hold up neither appends nor readers, and stay intact", async () => {
    const log = await realLog(small);
    const held: Buffer[] = [];
    for (let n = 0; n < 300; n++) {
      const position = await log.append(labelled(n, 2000));
      held.push(...(await log.lease(located([position], 2000))).payloads);
    }
    expect(held.filter((bytes, n) => !bytes.equals(labelled(n, 2000)))).toEqual([]);
    expect(labelOf((await log.read(4096)).payload)).toBe("0");
  });

  test("a lease outlives its segment's removal and the log's close", async () => {
    const log = await realLog(small);
    const positions = await fill(log, 100, 5000);
    const lease = await log.lease(located([positions[0]!, positions[99]!], 5000));
    await log.removeSegment(0);
    await log.close();
    expect(lease.payloads).toEqual([labelled(0, 5000), labelled(99, 5000)]);
    lease[Symbol.dispose]();
  });

  test("releasing twice does not release another's lease", async () => {
    const log = await realLog(small);
    const locations = located(await fill(log, 1));
    const [mine, theirs] = [await log.lease(locations), await log.lease(locations)];
    mine.release();
    mine.release();
    await fill(log, 100, 5000);
    await log.removeSegment(0);
    expect(theirs.payloads).toEqual([labelled(0)]);
  });

  test("payloads come in the order asked for, with repeats", async () => {
    const log = await realLog(small);
    const positions = await fill(log, 100, 5000);
    const order = [99, 0, 1, 2, 50, 1, 98, 3];
    const lease = await log.lease(
      located(
        order.map((n) => positions[n]!),
        5000,
      ),
    );
    expect(lease.payloads.map(labelOf)).toEqual(order.map(String));
    expect((await log.lease([])).payloads).toEqual([]);
  });

  test("a lease that fails holds nothing", async () => {
    const machine = new Machine({ writePath });
    const first = await machine.open();
    const positions = await fill(first, 30);
    await first.close();
    const log = await machine.open();
    for (let n = 0; n < 10; n++) {
      const attempt = log.lease(located([positions[0]!, positions[20]! + 32], 1000));
      await expect(attempt).rejects.toMatchObject({ code: "STORE_NO_FRAME" });
    }
    const used = machine.disk.usedBytes;
    await log.removeSegment(0);
    expect(machine.disk.usedBytes).toBe(used - 16 * KIB);
  });
});

/** A sealed segment of frames of 100 KiB, and the loads that leasing them has made. */
async function coldLog(segmentBytes: number, frames: number) {
  const directory = temporaryDirectory();
  const first = await realLog({ segmentBytes }, directory);
  const positions = await fill(first, frames, 100 * KIB);
  await first.roll();
  await first.close();

  // Whether the kernel drops pages is its own affair, so this disk calls every page cold.
  const real = systemDisk();
  const loads: { start: number; end: number; inBulk?: boolean }[] = [];
  const open: typeof real.open = async (...args) => {
    const file = await real.open(...args);
    const map = file.map.bind(file);
    file.map = (...how) => {
      const mapping = map(...how);
      const load = mapping.load.bind(mapping);
      mapping.resident = () => false;
      mapping.load = (start, end, inBulk) =>
        load(start, end, inBulk).then(() => void loads.push({ start, end, inBulk }));
      return mapping;
    };
    return file;
  };
  const clock = new SimulatedClock();
  const log = await realLog({ disk: { ...real, open }, clock }, directory);
  return { log, positions, loads, clock };
}

test("cold frames are loaded before they are touched, and ahead of a sequential reader", async () => {
  const { log, positions, loads } = await coldLog(2048 * KIB, 10);
  const lease = await log.lease(located(positions.slice(0, 2), 100 * KIB));
  expect(loads[0]).toMatchObject({ start: positions[0], end: positions[1]! + 32 + 100 * KIB });
  expect(lease.payloads.map(labelOf)).toEqual(upTo(2));
  await expect.poll(() => loads[1]).toMatchObject({ start: loads[0]!.end, end: 2048 * KIB });
});

test("a segment is loaded in bulk only while its readers take much of it", async () => {
  const { log, positions, loads, clock } = await coldLog(32 * 1024 * KIB, 300);
  const endsInBulk = async (frames: number[]) => {
    for (const n of frames) {
      using lease = await log.lease(located([positions[n]!], 100 * KIB));
      expect(lease.payloads.map(labelOf)).toEqual([String(n)]);
    }
    return loads.findLast(({ start }) => start === positions[frames.at(-1)!])?.inBulk;
  };
  const sparse = upTo(50).map((n) => 6 * n);
  expect(await endsInBulk(sparse)).toBe(false);
  expect(await endsInBulk(upTo(60))).toBe(true);
  clock.advance(60_000);
  expect(await endsInBulk(sparse)).toBe(false);
});

test("a slice of a lease keeps its addresses, and reads zeros, after the log is gone", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const slice = await (async () => {
    const log = await openLog(temporaryDirectory(), {
      writePath: "mapped",
      segmentBytes: 256 * KIB,
    });
    using lease = await log.lease(located(await fill(log, 1)));
    await log.close();
    expect(lease.payloads[0]).toEqual(labelled(0));
    return lease.payloads[0]!.subarray(0, 8);
  })();
  await expect.poll(() => slice[0]).toBe(0);
  for (let round = 0; round < 3; round++) {
    collect();
    await new Promise((resolve) => setImmediate(resolve));
  }
  expect(slice).toEqual(Buffer.alloc(8));
});

test("a segment is not mapped for a lease that must be a copy", async () => {
  const log = await realLog({ writePath: "mapped", segmentBytes: 16 * KIB, maxOpenSegments: 2 });
  const locations = located(await fill(log, 3, 10_000), 10_000);
  await log.lease(locations.slice(0, 2));
  await expect
    .poll(() => log.stats().segments.slice(0, 2))
    .toMatchObject([{ mapped: true }, { mapped: false }]);
});

test("a large segment is mapped for a reader that goes on, and not for one that dips in", async () => {
  const directory = temporaryDirectory();
  const first = await realLog({ segmentBytes: 20 * KIB * KIB }, directory);
  const locations = located(await fill(first, 4, 100 * KIB), 100 * KIB);
  await first.roll();
  await first.close();
  const log = await realLog({}, directory);
  const mapped = [];
  for (const [n, location] of locations.entries()) {
    using lease = await log.lease([location]);
    expect(lease.payloads[0]!.equals(labelled(n, 100 * KIB))).toBe(true);
    mapped.push(log.stats().segments[0]!.mapped);
  }
  expect(mapped).toEqual([false, false, true, true]);
});
