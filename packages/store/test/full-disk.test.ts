import { truncateSync } from "node:fs";
import { join } from "node:path";
import { type CommitLog, type LogOptions, systemDisk } from "@varve/store";
import { describe, expect, test } from "vitest";
import {
  KIB,
  labelled,
  labels,
  Machine,
  realLog,
  temporaryDirectory,
  sealedIn,
  SEGMENT,
  upTo,
  WRITE_PATHS,
} from "./support.ts";

const FULL = { code: "STORE_DISK_FULL", retriable: true };

/** Appends labels from `first` until the disk is full, and resolves to the next label. */
async function fillUp(log: CommitLog, first: number, reserve: boolean | number = false) {
  for (let n = first; ; n++) {
    const error = await log.append(labelled(n), { reserve }).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (!error) continue;
    expect(error).toMatchObject(FULL);
    return n;
  }
}

describe.each(WRITE_PATHS)("the %s path on a full disk", (writePath) => {
  async function full(options: LogOptions = {}) {
    const machine = new Machine({ writePath, ...options });
    machine.disk.capacityBytes = 8 * SEGMENT;
    const log = await machine.open();
    return { machine, log, count: await fillUp(log, 0) };
  }

  test("refuses appends, goes on reading, and resumes unaided: with a little room, then plenty", async () => {
    const { machine, log, count } = await full();
    expect([log.full, log.stats().state]).toEqual([true, "full"]);
    expect(await labels(log)).toEqual(upTo(count));

    machine.disk.capacityBytes += SEGMENT;
    await machine.pass(500);
    expect(log.full).toBe(false);
    const burst = await Promise.allSettled(
      upTo(100).map((_, n) => log.append(labelled(count + n))),
    );
    const stored = burst.findIndex(({ status }) => status === "rejected");
    expect(stored).toBeGreaterThan(0);
    for (const outcome of burst.slice(stored)) expect(outcome).toMatchObject({ reason: FULL });

    machine.disk.capacityBytes *= 10;
    await machine.pass(500);
    for (let n = 0; n < 50; n++) await log.append(labelled(count + stored + n));
    machine.cutPower();
    expect(await labels(await machine.open())).toEqual(upTo(count + stored + 50));
  });

  test("keeps a reserve, and can start and remove segments once even that is used", async () => {
    const { machine, log, count } = await full();
    const total = await fillUp(log, count, true);
    expect(total).toBeGreaterThan(count);
    machine.cutPower();
    machine.disk.capacityBytes = machine.disk.usedBytes;

    const restarted = await machine.open();
    expect(await labels(restarted)).toEqual(upTo(total));
    await expect(restarted.append(labelled("early"))).rejects.toMatchObject(FULL);
    for (const { start } of sealedIn(restarted).slice(0, 2)) await restarted.removeSegment(start);
    await machine.disk.idle();
    await restarted.append(labelled("resumed"));
    expect((await labels(restarted)).at(-1)).toBe("resumed");
  });

  test("lets an append use only as much of the reserve as it names", async () => {
    const { log, count } = await full({ directIo: false, reserveBytes: 8 * KIB });
    const left = () => log.allocatedEnd - log.pointers.written;
    const next = await fillUp(log, count, 3 * KIB);
    expect(left()).toBeGreaterThanOrEqual(5 * KIB);
    expect(left()).toBeLessThan(5 * KIB + 1056);
    await fillUp(log, next, true);
    expect(left()).toBeLessThan(1056);
  });

  test("warns once however often a large commit is refused, and once when there is room", async () => {
    const machine = new Machine({ writePath });
    const log = await machine.open();
    await machine.disk.idle();
    machine.disk.capacityBytes = machine.disk.usedBytes;
    const commit = upTo(3).map((n) => labelled(n, 10_000));
    for (let n = 0; n < 3; n++) {
      await expect(log.appendAll(commit)).rejects.toMatchObject(FULL);
      await machine.pass(500);
    }
    expect(machine.warnings).toEqual(["allocation-failed"]);
    machine.disk.capacityBytes *= 10;
    await log.appendAll(commit);
    await machine.disk.idle();
    expect(machine.warnings).toEqual(["allocation-failed", "allocation-resumed"]);
  });

  test("leaves keepFreeBytes to other files, until a reserve append needs them", async () => {
    const { machine, log, count } = await full({ keepFreeBytes: 2 * SEGMENT });
    const free = () => machine.disk.capacityBytes - machine.disk.usedBytes;
    expect(free()).toBeGreaterThanOrEqual(2 * SEGMENT);
    await fillUp(log, count, true);
    expect(free()).toBeLessThan(SEGMENT);
  });

  test("does not fail a reserve append for a refusal that was meant for others", async () => {
    const machine = new Machine({ writePath, keepFreeBytes: 2 ** 50 });
    const payloads = [0, 1].map((n) => labelled(n, 10_000));
    let appended: Promise<unknown> | undefined;
    const onWarning = () =>
      queueMicrotask(() => {
        appended ??= log.appendAll(payloads, { reserve: true });
      });
    const log: CommitLog = await machine.open({ onWarning });
    await machine.disk.idle();
    await appended;
    expect(await labels(log)).toEqual(upTo(2));
  });

  test("leaves no half-made segment when the space goes between asking and allocating", async () => {
    const machine = new Machine({ writePath });
    const log = await machine.open();
    await machine.disk.idle();
    machine.disk.intercept(({ operation }) => (operation === "allocate" ? "ENOSPC" : undefined));
    await fillUp(log, 0);
    await machine.disk.idle();
    expect((await machine.disk.list("/log")).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });

  test("refuses to create a log, and can once there is room", async () => {
    const machine = new Machine({ writePath });
    machine.disk.capacityBytes = SEGMENT / 2;
    await expect(machine.open()).rejects.toMatchObject({
      ...FULL,
      message: expect.stringMatching(/needs 16384 bytes, and 8192 are free.*segmentBytes/),
    });
    machine.disk.capacityBytes = 8 * SEGMENT;
    expect((await machine.open()).recovery.outcome).toBe("created");
  });
});

test("a full disk lets a log start only if its segments really have their blocks", async () => {
  const [directory, real] = [temporaryDirectory(), systemDisk()];
  const first = await realLog({}, directory);
  await first.append(labelled(0));
  await first.close();
  // As a full XFS does, whatever the file has already.
  const refuse = () => Promise.reject(Object.assign(new Error("ENOSPC"), { code: "ENOSPC" }));
  const open: typeof real.open = async (...how) =>
    Object.assign(await real.open(...how), { allocate: refuse });
  const disk = { ...real, open };
  await (await realLog({ disk }, directory)).close();

  const segment = join(directory, "0".repeat(20));
  truncateSync(segment, 16 * KIB);
  truncateSync(segment, 256 * KIB);
  await expect(realLog({ disk }, directory)).rejects.toMatchObject(FULL);
  expect(await labels(await realLog({ disk, readOnly: true }, directory))).toEqual(["0"]);
});

test("the mapped path is refused on a copy-on-write file system", async () => {
  const machine = new Machine();
  machine.disk.space = async () => ({ freeBytes: 2 ** 30, totalBytes: 2 ** 30, copyOnWrite: true });
  await expect(machine.open({ writePath: "mapped" })).rejects.toThrow(/copy-on-write/);
  expect(await machine.files()).toEqual([]);
  await (await machine.open()).append(labelled(0));
});
