import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import {
  fill,
  labelled,
  labelOf,
  labels,
  located,
  Machine,
  SEGMENT_FILE,
  upTo,
  watch,
  WRITE_PATHS,
} from "./support.ts";

describe.each(WRITE_PATHS)("the %s path", (writePath) => {
  test("tells a reader that is past the cut, and lets one before it go on", async () => {
    const log = await new Machine({ writePath }).open();
    const positions = await fill(log, 6);
    const [ahead, behind] = [log.frames({ follow: true }), log.frames({ follow: true })];
    for (let n = 0; n < 5; n++) await ahead.next();
    for (let n = 0; n < 3; n++) await behind.next();
    await log.truncate(positions[3]!);
    await log.append(labelled("new"));
    await expect(ahead.next()).rejects.toMatchObject({
      code: "STORE_TRUNCATED",
      position: positions[3],
    });
    expect(labelOf((await behind.next()).value.payload)).toBe("new");
  });

  test.each([
    ["its release", "resolved", 1],
    ["the time-out", "STORE_BUSY", 3],
    ["a close", "STORE_CLOSED", 3],
  ])("waits for a lease of what it discards, until %s", async (until, outcome, left) => {
    const machine = new Machine({ writePath });
    const log = await machine.open();
    const positions = await fill(log, 3);
    const below = await log.lease(located(positions.slice(0, 1)));
    const lease = await log.lease(located(positions.slice(0, 2)));
    const truncated = watch(log.truncate(positions[1]!));
    await machine.pass(4900);
    expect([truncated.outcome, lease.payloads.map(labelOf)]).toEqual(["pending", upTo(2)]);
    if (until === "its release") lease.release();
    else if (until === "the time-out") await machine.pass(100);
    else await log.close();
    await expect.poll(() => truncated.outcome).toBe(outcome);
    expect(below.payloads).toEqual([labelled(0)]);
    await log.close();
    expect(await labels(await machine.open())).toEqual(upTo(left));
  });

  test("lets no lease slip in once it has begun", async () => {
    for (let turns = 0; turns < 30; turns++) {
      const log = await new Machine({ writePath }, turns).open();
      const locations = located(await fill(log, 2)).slice(1);
      const truncated = log.truncate(locations[0]!.position);
      const state = watch(truncated);
      for (let n = 0; n < turns; n++) await nextTurn();
      const lease = await log.lease(locations).catch(({ code }) => {
        expect(["STORE_TRUNCATED", "STORE_NO_FRAME"]).toContain(code);
      });
      if (lease) {
        for (let n = 0; n < 200; n++) await nextTurn();
        expect([state.outcome, lease.payloads], `seed ${turns}`).toEqual([
          "pending",
          [labelled(1)],
        ]);
        lease.release();
      }
      await truncated;
    }
  });

  test("refuses appends meanwhile, as busy", async () => {
    const log = await new Machine({ writePath }).open();
    const positions = await fill(log, 3);
    const truncated = log.truncate(positions[1]!);
    await expect(log.append(labelled("early"))).rejects.toMatchObject({
      code: "STORE_BUSY",
      retriable: true,
    });
    await truncated;
    expect(await labels(log)).toEqual(upTo(1));
  });

  test.each(["read", "lease"])("a %s that it overtakes does not report damage", async (how) => {
    const machine = new Machine({ writePath });
    const first = await machine.open();
    const [position] = await fill(first, 1, 10_000);
    await first.close();
    const log = await machine.open();

    // Truncation reads the frame's header once. The read that is held fetches the payload.
    let resume = () => {};
    let reads = how === "read" ? 2 : 1;
    machine.disk.intercept(({ operation }) => {
      if (operation === "size" && how === "lease" && reads > 0) return "EIO";
      const held = operation === "read" && --reads === 0;
      return held ? new Promise<void>((resolve) => (resume = resolve)) : undefined;
    });
    const reading = watch(
      how === "read" ? log.read(position!) : log.lease(located([position!], 10_000)),
    );
    await expect.poll(() => reads).toBe(0);
    const syncs = machine.record("syncDirectory");
    const truncated = log.truncate(position!);
    await expect.poll(() => syncs.length).toBeGreaterThan(0);
    resume();
    await truncated;
    await expect.poll(() => reading.outcome).toBe("STORE_TRUNCATED");
  });

  test("also removes a spare segment whose creation failed at the last step", async () => {
    const machine = new Machine({ writePath, reserveBytes: 0 });
    const log = await machine.open();
    const positions = await fill(log, 2, 8000);
    await machine.disk.idle();
    machine.disk.failNext("syncDirectory", "EIO");
    await log.append(labelled(2, 8000));
    await machine.disk.idle();
    expect(machine.warnings).toEqual(["allocation-failed"]);
    machine.hold("space");
    await log.truncate(positions[0]!);
    expect(
      (await machine.disk.list("/log")).filter((name) => SEGMENT_FILE.test(name)),
    ).toHaveLength(1);
  });

  test("stops the log if it fails halfway, and the next start finishes it", async () => {
    const machine = new Machine({ writePath });
    const log = await machine.open();
    const positions = await fill(log, 30);
    await machine.disk.idle();
    machine.disk.failNext("remove", "EIO");
    await expect(log.truncate(positions[2]!)).rejects.toMatchObject({ code: "STORE_WRITE_FAILED" });
    await expect(log.append(labelled("late"))).rejects.toMatchObject({
      code: "STORE_WRITE_FAILED",
    });
    await log.close();
    expect(await labels(await machine.open())).toEqual(upTo(2));
  });
});
