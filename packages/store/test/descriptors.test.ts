// What the process holds of a log's files, as Linux reports it.

import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  fill,
  KIB,
  labelOf,
  locate,
  located,
  Machine,
  realLog,
  temporaryDirectory,
  upTo,
  WRITE_PATHS,
} from "./support.ts";

function heldIn(directory: string) {
  const target = (fd: string) => {
    try {
      return readlinkSync(`/proc/self/fd/${fd}`);
    } catch {
      return "closed meanwhile";
    }
  };
  const ours = (line: string) => line.includes(`${directory}/`);
  return {
    descriptors: readdirSync("/proc/self/fd").map(target).filter(ours),
    mappings: readFileSync("/proc/self/maps", "utf8").split("\n").filter(ours),
  };
}

const NOTHING = { descriptors: [], mappings: [] };

describe.runIf(process.platform === "linux").each(WRITE_PATHS)("the %s path", (writePath) => {
  const small = { writePath, directIo: false, segmentBytes: 16 * KIB, poolBytes: 256 * KIB };

  test("descriptors and mappings are bounded, however many segments are read at once", async () => {
    const directory = temporaryDirectory();
    const log = await realLog({ ...small, maxOpenSegments: 4 }, directory);
    const positions = await fill(log, 80, 10_000);
    let most = 0;
    const leases = await Promise.all(
      located(positions, 10_000).map(async (location) => {
        const lease = await log.lease([location]);
        const { descriptors, mappings } = heldIn(directory);
        most = Math.max(most, descriptors.length, mappings.length);
        return lease;
      }),
    );
    expect(leases.map(({ payloads }) => labelOf(payloads[0]!))).toEqual(upTo(80));
    // Four for readers; the active segment, the spare, one being sealed and a checkpoint.
    expect(most).toBeLessThanOrEqual(8);
    expect(most).toBeGreaterThanOrEqual(4);
    for (const lease of leases) lease.release();
    await log.close();
    expect(heldIn(directory)).toEqual(NOTHING);
  });

  test("a removed segment is let go at once, or with its last lease", async () => {
    const directory = temporaryDirectory();
    const log = await realLog(small, directory);
    const locations = located(await fill(log, 40, 10_000), 10_000);
    const deleted = () =>
      Object.values(heldIn(directory))
        .flat()
        .filter((line) => line.includes("(deleted)"));
    (await log.lease([locations[0]!])).release();
    await log.removeSegment(0);
    expect(deleted()).toEqual([]);

    const lease = await log.lease([locations[1]!]);
    await log.removeSegment(16 * KIB);
    expect(deleted()).toHaveLength(2);
    lease.release();
    await expect.poll(deleted).toEqual([]);
    // A view that was kept too long reads zeros. It does not crash the process.
    expect(lease.payloads[0]).toEqual(Buffer.alloc(10_000));
  });
});

test.runIf(process.platform === "linux")(
  "close lets go of hundreds of mappings at once",
  async () => {
    const directory = temporaryDirectory();
    const options = { writePath: "mapped", segmentBytes: 16 * KIB, maxOpenSegments: 512 } as const;
    const log = await realLog(options, directory);
    for (const location of located(await fill(log, 300, 10_000), 10_000)) {
      (await log.lease([location])).release();
    }
    expect(heldIn(directory).mappings.length).toBeGreaterThanOrEqual(300);
    await log.close();
    expect(heldIn(directory)).toEqual(NOTHING);
  },
);

test("a long log opens its newest segments ahead of their first read, within the limit", async () => {
  const machine = new Machine({ maxOpenSegments: 8 });
  const first = await machine.open();
  const positions = await fill(first, 40, 10_000);
  await first.close();
  const log = await machine.open();
  await machine.disk.idle();
  const opened: string[] = [];
  machine.disk.intercept(({ operation, path }) => {
    if (operation === "open") opened.push(path);
    return undefined;
  });
  for (const position of [...positions.slice(-6, -1), positions[0]!]) await log.read(position);
  expect(opened).toEqual([locate(0)[0]]);
});
