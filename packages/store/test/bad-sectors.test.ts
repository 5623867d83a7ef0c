import { repairLog } from "@varve/store";
import { SimulatedDisk } from "@varve/store/testing";
import { describe, expect, test } from "vitest";
import {
  fill,
  labelled,
  labelOf,
  labels,
  locate,
  located,
  Machine,
  SEGMENT,
  upTo,
  WRITE_PATHS,
} from "./support.ts";

describe.each(WRITE_PATHS)("a bad sector on the %s path", (writePath) => {
  /** Forty frames, packed so that they share blocks and straddle them. */
  async function spoiled(end: "close" | "cut", where: (positions: number[]) => number) {
    const machine = new Machine({ writePath, directIo: false });
    const log = await machine.open();
    const positions = await fill(log, 40);
    if (end === "close") await log.close();
    machine.cutPower();
    const at = where(positions);
    machine.disk.spoilSector(...locate(at));
    const block = at - (at % 4096);
    const spared = (n: string) => positions[+n]! + 1032 <= block || positions[+n]! >= block + 4096;
    return { machine, positions, block, file: locate(at)[0], kept: upTo(40).filter(spared) };
  }

  async function expectRepaired(machine: Machine, kept: string[]) {
    await repairLog("/log", machine.settings());
    machine.cutPower();
    const log = await machine.open();
    await log.append(labelled("new"));
    expect([await labels(log), await log.verify()]).toEqual([[...kept, "new"], []]);
  }

  test.each(["close", "cut"] as const)(
    "after a %s, costs only the frames in its block",
    async (end) => {
      const { machine, positions, block, file, kept } = await spoiled(end, () => SEGMENT + 9000);
      const log = await machine.open();
      expect(log.recovery.outcome).toBe(end === "cut" ? "damaged" : "clean");
      const damage = await log.verify();
      expect(damage).toMatchObject([
        { kind: "payload", file },
        { kind: "frame-header", file },
      ]);
      expect(damage[0]!.start).toBeLessThanOrEqual(block);
      expect(damage[1]!.end).toBeGreaterThanOrEqual(block + 4096);
      expect(await labels(log, { onDamage() {} })).toEqual(kept);
      const damaged = { code: "STORE_DAMAGED", file };
      for (const [n, position] of positions.entries()) {
        if (kept.includes(String(n)))
          expect(labelOf((await log.read(position)).payload)).toBe(String(n));
        else await expect(log.lease(located([position]))).rejects.toMatchObject(damaged);
      }
      await expect(log.backUp("/backup")).rejects.toMatchObject(damaged);
      await log.close();
      await expectRepaired(machine, kept);
    },
  );

  test.each<[string, (positions: number[]) => number]>([
    ["a segment's header", () => SEGMENT],
    ["a spare's header", () => 4 * SEGMENT],
    ["the block where the log ends", (positions) => positions[39]! + 1000],
    ["the empty space ahead", () => 4 * SEGMENT - 1],
  ])("in %s stops neither a start nor a repair", async (_, where) => {
    const { machine, kept } = await spoiled("close", where);
    const log = await machine.open();
    expect(await labels(log, { onDamage() {} })).toEqual(kept);
    await log.close();
    await expectRepaired(machine, kept);
  });

  test.each(["checkpoint.0", "checkpoint.1"])("in %s costs nothing", async (name) => {
    const machine = new Machine({ writePath });
    await fill(await machine.open(), 5);
    machine.cutPower();
    machine.disk.spoilSector(`/log/${name}`, 0);
    expect(await labels(await machine.open())).toEqual(upTo(5));
  });
});

test("a read error that passes is not damage", async () => {
  const machine = new Machine();
  const log = await machine.open();
  await fill(log, 5);
  const reads: Record<string, number> = {};
  machine.disk.intercept(({ operation, path }) => {
    if (operation !== "read") return undefined;
    reads[path] = (reads[path] ?? 0) + 1;
    return reads[path] % 3 === 0 ? undefined : "EIO";
  });
  expect(await log.verify()).toEqual([]);
});

test.each([true, false])(
  "verify sees the device, not the cache (direct I/O: %s)",
  async (directIo) => {
    const machine = new Machine({}, 1, new SimulatedDisk({ seed: 1, directIo }));
    const log = await machine.open();
    const [position] = await fill(log, 3, 10_000);
    await machine.disk.idle();
    machine.disk.rot(...locate(position! + 100));
    machine.disk.rot(...locate(SEGMENT + 20));
    expect(await log.verify()).toMatchObject([
      { kind: "payload", start: position },
      { kind: "segment-header", start: SEGMENT },
    ]);
  },
);

test("direct I/O that is refused only at the first read is refused", async () => {
  const machine = new Machine();
  const open = machine.disk.open.bind(machine.disk);
  machine.disk.open = async (path, mode, options) => {
    const file = await open(path, mode, options);
    if (options?.direct)
      file.read = () => Promise.reject(Object.assign(new Error(), { code: "EINVAL" }));
    return file;
  };
  expect((await machine.open()).stats().directIo).toBe(false);
  expect(machine.warnings).toEqual(["direct-io-refused"]);
});
