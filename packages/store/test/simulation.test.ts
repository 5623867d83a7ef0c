import { SimulatedClock, SimulatedDisk } from "@varve/store/testing";
import { expect, test } from "vitest";

const SEEDS = Array.from({ length: 100 }, (_, seed) => seed);
const sectors = (text: string) =>
  Buffer.concat(text.split("").map((letter) => Buffer.alloc(512, letter)));
const lettersOf = (bytes: Buffer) =>
  String.fromCharCode(...bytes.filter((_, at) => at % 512 === 0));

/** A durable file of two sectors, "oo". */
async function withFile(seed: number) {
  const disk = new SimulatedDisk({ seed });
  const file = await disk.open("/file", "create");
  await file.write([sectors("oo")], 0);
  await file.sync();
  await disk.syncDirectory("/");
  return { disk, file };
}

/** Every outcome that the seeds reach. */
async function outcomes(run: (seed: number) => Promise<string>) {
  return [...new Set(await Promise.all(SEEDS.map(run)))].toSorted();
}

test.each(["write", "mapping"])(
  "a power cut keeps any of the sectors of an unsynced %s",
  async (how) => {
    const run = (end: "cut" | "sync" | "kill") => async (seed: number) => {
      const { disk, file } = await withFile(seed);
      if (how === "write") await file.write([sectors("NN")], 0);
      else file.map(1024, "write").bytes.set(sectors("NN"));
      if (end === "sync") await file.sync();
      return lettersOf((end === "kill" ? disk.kill() : disk.cutPower()).contents("/file"));
    };
    expect(await outcomes(run("cut"))).toEqual(["NN", "No", "oN", "oo"]);
    expect(await outcomes(run("sync"))).toEqual(["NN"]);
    expect(await outcomes(run("kill"))).toEqual(["NN"]);
    expect(await Promise.all(SEEDS.map(run("cut")))).toEqual(
      await Promise.all(SEEDS.map(run("cut"))),
    );
  },
);

test("what a killed process left unsynced can still be lost", async () => {
  const found = await outcomes(async (seed) => {
    const { disk, file } = await withFile(seed);
    await file.write([sectors("N")], 0);
    return lettersOf(disk.kill().cutPower().contents("/file"));
  });
  expect(found).toEqual(["No", "oo"]);
});

test("names last only once their directory is synced", async () => {
  const run = (sync: boolean) => async (seed: number) => {
    const { disk } = await withFile(seed);
    await (await disk.open("/new", "create")).sync();
    await disk.remove("/file");
    if (sync) await disk.syncDirectory("/");
    return (await disk.cutPower().list("/")).toSorted().join();
  };
  expect(await outcomes(run(false))).toEqual(["", "file", "file,new", "new"]);
  expect(await outcomes(run(true))).toEqual(["new"]);
});

test("after a failed sync the cache shows what a second sync does not save", async () => {
  const found = await outcomes(async (seed) => {
    const { disk, file } = await withFile(seed);
    await file.write([sectors("N")], 0);
    disk.failNext("sync", "EIO");
    await expect(file.sync()).rejects.toMatchObject({ code: "EIO" });
    await file.sync();
    expect(lettersOf(disk.contents("/file"))).toBe("No");
    return lettersOf(disk.cutPower().contents("/file"));
  });
  expect(found).toEqual(["No", "oo"]);
});

test("a dead process can do nothing, and its locks are free", async () => {
  const { disk, file } = await withFile(1);
  await disk.lock("/file");
  disk.cutPowerAfter(1);
  await file.size();
  await expect(file.write([sectors("N")], 0)).rejects.toMatchObject({ code: "EIO" });
  await disk.ended;
  const next = disk.cutPower();
  expect([disk.alive, lettersOf(next.contents("/file"))]).toEqual([false, "oo"]);
  expect(await next.lock("/file")).toBeDefined();
});

test("space runs out, and an unlinked file keeps its own until it is closed", async () => {
  const { disk, file } = await withFile(1);
  disk.capacityBytes = 2048;
  await expect(file.allocate(2049)).rejects.toMatchObject({ code: "ENOSPC" });
  await expect(file.write([sectors("N")], 2000)).rejects.toMatchObject({ code: "ENOSPC" });
  await disk.remove("/file");
  expect(await disk.space("/")).toEqual({ freeBytes: 1024, totalBytes: 2048 });
  await file.close();
  expect(disk.usedBytes).toBe(0);
});

test("a flipped bit lasts, and direct I/O must be aligned", async () => {
  const { disk } = await withFile(1);
  const direct = await disk.open("/file", "write", { direct: true });
  await expect(direct.write([sectors("N")], 0)).rejects.toMatchObject({ code: "EINVAL" });
  disk.flipBit("/file", 512, 0);
  expect(lettersOf(disk.cutPower().contents("/file"))).toBe("on");
});

test("a bit flipped in unsynced bytes is not mended by their sync", async () => {
  const { disk, file } = await withFile(1);
  await file.write([sectors("N")], 0);
  disk.flipBit("/file", 0, 0);
  await file.sync();
  expect(lettersOf(disk.cutPower().contents("/file"))).toBe("Oo");
});

test("the clock fires timers in order as it is advanced, and never as it is set", () => {
  const clock = new SimulatedClock(1000);
  const fired: number[] = [];
  const note = () => void fired.push(clock.monotonic());
  clock.after(30, note);
  clock.after(10, () => clock.after(5, note));
  clock.after(20, note).cancel();
  clock.jumpTo(9000);
  expect(fired).toEqual([]);
  clock.advance(40);
  expect([fired, clock.now()]).toEqual([[15, 30], 9040]);
});
