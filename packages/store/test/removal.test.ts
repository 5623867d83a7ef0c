import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  fill,
  labelled,
  labelOf,
  labels,
  locate,
  located,
  Machine,
  realLog,
  SEGMENT,
  SEGMENT_FILE,
  temporaryDirectory,
  upTo,
  WRITE_PATHS,
} from "./support.ts";

/** Such a payload has a segment to itself. */
const LARGE = 10_000;
const [SECOND] = locate(SEGMENT);

describe.each(WRITE_PATHS)("the %s path", (writePath) => {
  async function fiveSegments() {
    const machine = new Machine({ writePath });
    const log = await machine.open();
    const positions = await fill(log, 5, LARGE);
    await machine.disk.idle();
    return { machine, log, positions };
  }

  test("removing any sealed segment frees its space at once, and leaves a gap that is no damage", async () => {
    const { machine, log, positions } = await fiveSegments();
    await labels(log);
    const used = machine.disk.usedBytes;
    await log.removeSegment(SEGMENT);
    expect(machine.disk.usedBytes).toBe(used - SEGMENT);
    const removed = { code: "STORE_SEGMENT_REMOVED" };
    await expect(log.read(positions[1]!)).rejects.toMatchObject(removed);
    await expect(log.lease(located([positions[1]!], LARGE))).rejects.toMatchObject(removed);
    machine.cutPower();
    const reopened = await machine.open();
    expect(reopened.recovery.damage).toEqual([]);
    expect(await labels(reopened)).toEqual(["0", "2", "3", "4"]);
  });

  test("with every segment removed, positions still never go back", async () => {
    const { machine, log } = await fiveSegments();
    await log.roll();
    for (let n = 0; n < 5; n++) await log.removeSegment(n * SEGMENT);
    machine.cutPower();
    const reopened = await machine.open();
    expect(await reopened.append(labelled(0))).toBeGreaterThan(5 * SEGMENT);
    expect(await labels(reopened)).toEqual(["0"]);
  });

  test("readers that race a removal get their frame, or hear that it was removed", async () => {
    for (let seed = 1; seed <= 20; seed++) {
      const machine = new Machine({ writePath, maxOpenSegments: 2 }, seed);
      const first = await machine.open();
      const positions = await fill(first, 5, LARGE);
      await first.close();
      const log = await machine.open();
      const removals = Promise.all([0, 1, 2].map((n) => log.removeSegment(n * SEGMENT)));
      const reader = async (n: number) => {
        for (;;) {
          expect((await log.read(positions[n]!)).payload.equals(labelled(n, LARGE))).toBe(true);
          const lease = await log.lease(located([positions[n]!], LARGE));
          expect(lease.payloads[0]!.equals(labelled(n, LARGE))).toBe(true);
          lease.release();
          expect((await labels(log)).slice(-2)).toEqual(["3", "4"]);
        }
      };
      for (const outcome of await Promise.allSettled([0, 1, 2].map(reader))) {
        expect(outcome, `seed ${seed}`).toMatchObject({
          reason: { code: "STORE_SEGMENT_REMOVED" },
        });
      }
      await removals;
    }
  });

  test("an archive on another file system gets a copy, and readers keep the segment until then", async () => {
    const { machine, log } = await fiveSegments();
    const original = machine.disk.contents(SECOND);
    machine.disk.failNext("rename", "EXDEV", SEGMENT_FILE);
    const copying = machine.record("write", /archive/);
    const resume = machine.hold("write", /archive/);
    const archived = log.removeSegment(SEGMENT, { archiveTo: "/archive" });
    await expect.poll(() => copying.length).toBe(1);
    expect(await labels(log)).toEqual(upTo(5));
    resume();
    await archived;
    machine.cutPower();
    expect(machine.disk.contents(SECOND.replace("log", "archive")).equals(original)).toBe(true);
    expect(await labels(await machine.open())).toEqual(["0", "2", "3", "4"]);
  });

  test("a segment stays if it cannot be archived", async () => {
    const { machine, log, positions } = await fiveSegments();
    machine.disk.failNext("rename", "EXDEV", SEGMENT_FILE);
    machine.disk.failNext("write", "ENOSPC", /archive/);
    const archive = () => log.removeSegment(SEGMENT, { archiveTo: "/archive" });
    await expect(archive()).rejects.toMatchObject({ code: "STORE_DISK_FULL" });
    expect(labelOf((await log.read(positions[1]!)).payload)).toBe("1");
    expect(await machine.disk.list("/archive")).toEqual([]);
    await archive();
  });

  test.each([/^\/archive$/, /^\/log$/])(
    "a segment that has moved is gone, though the sync of %s fails",
    async (path) => {
      const { machine, log } = await fiveSegments();
      machine.disk.failNext("syncDirectory", "EIO", path);
      await expect(log.removeSegment(SEGMENT, { archiveTo: "/archive" })).rejects.toMatchObject({
        code: "STORE_IO",
      });
      expect(await labels(log)).toEqual(["0", "2", "3", "4"]);
    },
  );

  test("an archive that holds another log's segment of that name is refused", async () => {
    const { machine, log } = await fiveSegments();
    const other = await machine.open({}, "/other");
    await fill(other, 2, LARGE);
    await other.removeSegment(0, { archiveTo: "/archive" });
    await expect(log.removeSegment(0, { archiveTo: "/archive" })).rejects.toMatchObject({
      code: "STORE_FOREIGN_FILE",
    });
    expect(await labels(log)).toEqual(upTo(5));
  });

  test("an archive can be read where it is", async () => {
    const machine = new Machine({ writePath });
    const log = await machine.open();
    await fill(log, 4, LARGE);
    for (const start of [SEGMENT, 2 * SEGMENT])
      await log.removeSegment(start, { archiveTo: "/archive" });
    const archive = await machine.open({ readOnly: true }, "/archive");
    expect(await labels(archive, { onDamage() {} })).toEqual(["1", "2"]);
  });

  test("an archived segment that is put back is live again", async () => {
    const [directory, archiveTo] = [temporaryDirectory(), temporaryDirectory()];
    const options = { writePath, segmentBytes: SEGMENT };
    const log = await realLog(options, directory);
    await fill(log, 3, LARGE);
    await log.removeSegment(SEGMENT, { archiveTo });
    expect(await labels(log)).toEqual(["0", "2"]);
    await log.close();
    for (const name of readdirSync(archiveTo))
      renameSync(join(archiveTo, name), join(directory, name));
    expect(await labels(await realLog(options, directory))).toEqual(upTo(3));
  });
});
