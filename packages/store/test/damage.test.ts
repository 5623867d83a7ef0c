import { rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { type Damage, repairLog } from "@varve/store";
import { describe, expect, test } from "vitest";
import {
  fill,
  KIB,
  labelled,
  labelOf,
  labels,
  locate,
  located,
  Machine,
  realLog,
  SEGMENT,
  temporaryDirectory,
  upTo,
  WRITE_PATHS,
} from "./support.ts";

/** Such a payload has a segment to itself. */
const LARGE = 10_000;

const HARMS: { kind: Damage["kind"]; harm: (machine: Machine, position: number) => unknown }[] = [
  { kind: "payload", harm: ({ disk }, position) => disk.flipBit(...locate(position + 500)) },
  { kind: "frame-header", harm: ({ disk }, position) => disk.flipBit(...locate(position + 1)) },
  {
    kind: "missing-segment",
    harm: ({ disk }, position) =>
      disk.remove(locate(position)[0]).then(() => disk.syncDirectory("/log")),
  },
];

describe.each(WRITE_PATHS)("the %s path", (writePath) => {
  describe.each(HARMS)("damage of the kind $kind to synced data", ({ kind, harm }) => {
    async function harmed(end: "close" | "cut") {
      const machine = new Machine({ writePath });
      const log = await machine.open();
      const positions = await fill(log, 5, LARGE);
      if (end === "close") await log.close();
      machine.cutPower();
      const position = positions[2]!;
      await harm(machine, position);
      const start = kind === "missing-segment" ? 2 * SEGMENT : position;
      return { machine, positions, place: { kind, file: locate(position)[0], start } };
    }

    test("is reported at each start with file and position, and what follows is kept", async () => {
      const { machine, positions, place } = await harmed("cut");
      for (let start = 0; start < 2; start++) {
        const log = await machine.open();
        expect(log.recovery).toMatchObject({
          outcome: "damaged",
          damage: [place],
          discarded: undefined,
        });
        expect(labelOf((await log.read(positions[4]!)).payload)).toBe("4");
        await log.append(labelled("more"));
        machine.cutPower();
      }
      expect(machine.warnings).toEqual(["damage-found", "damage-found"]);
    });

    test("is never handed to a reader, and is passed over only on request", async () => {
      const { machine, positions, place } = await harmed("close");
      const log = await machine.open();
      const error = { code: "STORE_DAMAGED", file: place.file, position: place.start };
      await expect(log.read(positions[2]!)).rejects.toMatchObject(error);
      await expect(log.lease(located(positions, LARGE))).rejects.toMatchObject(error);
      await expect(labels(log)).rejects.toMatchObject(error);
      const heard: Damage[] = [];
      expect(await labels(log, { onDamage: (one) => heard.push(one) })).toEqual([
        "0",
        "1",
        "3",
        "4",
      ]);
      expect(heard).toMatchObject([place]);
      expect(await log.verify()).toEqual(heard);
    });

    test("is closed over by repair, which keeps a copy and every other position", async () => {
      const { machine, positions, place } = await harmed("cut");
      const original = kind === "missing-segment" ? undefined : machine.disk.contents(place.file);
      const [repair, ...others] = await repairLog("/log", machine.settings());
      expect([repair, others]).toMatchObject([place, []]);
      machine.cutPower();
      expect(repair!.savedTo && machine.disk.contents(repair!.savedTo)).toEqual(
        original?.subarray(repair!.start - 2 * SEGMENT, repair!.end - 2 * SEGMENT),
      );
      const log = await machine.open();
      expect([log.recovery.outcome, await log.verify()]).toEqual(["clean", []]);
      expect(await labels(log)).toEqual(["0", "1", "3", "4"]);
      expect(labelOf((await log.read(positions[3]!)).payload)).toBe("3");
    });

    test("may be repaired again after a power cut at any step of the repair", async () => {
      for (let steps = 0, done = false; !done; steps += 3) {
        const { machine } = await harmed("cut");
        machine.disk.cutPowerAfter(steps);
        done = await repairLog("/log", machine.settings()).then(
          () => true,
          () => false,
        );
        machine.cutPower();
        await repairLog("/log", machine.settings());
        expect(await labels(await machine.open()), `step ${steps}`).toEqual(["0", "1", "3", "4"]);
      }
    });
  });

  test("an idle log's last frame is known as synced within a second", async () => {
    const machine = new Machine({ writePath });
    const log = await machine.open();
    const positions = await fill(log, 2);
    await machine.pass(1000);
    const { written } = log.pointers;
    await machine.pass(3000);
    expect(log.pointers.written, "one mark is enough").toBe(written);
    machine.cutPower();
    machine.disk.flipBit(...locate(positions[1]! + 100));
    expect((await machine.open()).recovery).toMatchObject({
      damage: [{ start: positions[1] }],
      discarded: undefined,
    });
  });

  test("a damaged segment header costs no frame, and repair writes it again", async () => {
    const machine = new Machine({ writePath });
    const first = await machine.open();
    await fill(first, 3, LARGE);
    await first.close();
    machine.disk.overwrite(...locate(SEGMENT), Buffer.alloc(512));
    const log = await machine.open();
    expect(log.recovery.damage).toMatchObject([{ kind: "segment-header", start: SEGMENT }]);
    expect(await labels(log)).toEqual(upTo(3));
    await expect(repairLog("/log", machine.settings())).rejects.toMatchObject({
      code: "STORE_LOCKED",
    });
    await log.close();
    await repairLog("/log", machine.settings());
    expect(await (await machine.open()).verify()).toEqual([]);
  });

  test("the loss of the newest segments is noticed, and their positions are not used again", async () => {
    const machine = new Machine({ writePath });
    const first = await machine.open();
    await fill(first, 3, LARGE);
    await first.close();
    for (const { name } of first.stats().segments.slice(2))
      await machine.disk.remove(`/log/${name}`);
    const log = await machine.open();
    expect(log.recovery.damage).toMatchObject([{ kind: "missing-segment", start: 2 * SEGMENT }]);
    expect(await log.append(labelled("new"))).toBeGreaterThan(first.pointers.flushed);
    await log.close();
    await repairLog("/log", machine.settings());
    expect(await labels(await machine.open())).toEqual(["0", "1", "new"]);
  });

  test("a read that the disk fails is typed, and may succeed later", async () => {
    const machine = new Machine({ writePath });
    const first = await machine.open();
    const [position] = await fill(first, 1);
    await first.close();
    const log = await machine.open();
    await machine.disk.idle();
    for (const [operation, errno] of [
      ["open", "EIO"],
      ["read", "ENOMEM"],
    ] as const) {
      machine.disk.failNext(operation, errno);
      await expect(log.read(position!)).rejects.toMatchObject({ code: "STORE_IO" });
    }
    expect(await labels(log)).toEqual(["0"]);
  });
});

describe("on the real disk", () => {
  const SECOND = "00000000000000262144";

  test("a segment that was cut short is damage, not a signal", async () => {
    const directory = temporaryDirectory();
    const first = await realLog({}, directory);
    const positions = await fill(first, 6, 100 * KIB);
    await first.close();
    truncateSync(join(directory, SECOND), 128 * KIB);

    const log = await realLog({}, directory);
    expect(log.recovery.damage).toMatchObject([{ kind: "short-segment", start: 384 * KIB }]);
    await expect(log.lease(located(positions, 100 * KIB))).rejects.toMatchObject({
      code: "STORE_DAMAGED",
    });
    await log.close();
    await repairLog(directory, { segmentBytes: 256 * KIB, onWarning() {} });
    const repaired = await realLog({}, directory);
    expect([await labels(repaired), await repaired.verify()]).toEqual([
      ["0", "1", "2", "4", "5"],
      [],
    ]);
  });

  test("a segment deleted under an open log is listed by verify, and can be given up", async () => {
    const directory = temporaryDirectory();
    const log = await realLog({}, directory);
    await fill(log, 6, 100 * KIB);
    rmSync(join(directory, SECOND));
    expect(await log.verify()).toMatchObject([{ kind: "missing-segment", start: 256 * KIB }]);
    await log.removeSegment(256 * KIB);
    expect(await log.verify()).toEqual([]);
  });
});
