import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import {
  KIB,
  labelled,
  labels,
  Machine,
  SEGMENT_FILE,
  upTo,
  watch,
  WRITE_PATHS,
} from "./support.ts";

const STALLS = [
  {
    cause: "the pool is exhausted",
    operation: "sync",
    path: SEGMENT_FILE,
    segmentBytes: 1024 * KIB,
  },
  {
    cause: "pre-allocation is late",
    operation: "allocate",
    path: /\.tmp$/,
    segmentBytes: 16 * KIB,
  },
];

describe.each(WRITE_PATHS)("the %s path", (writePath) => {
  describe.each(STALLS)("when $cause", ({ operation, path, segmentBytes }) => {
    async function stalled() {
      const machine = new Machine({ writePath, segmentBytes });
      const log = await machine.open();
      await machine.disk.idle();
      const resume = machine.hold(operation, path);
      const appends = upTo(40).map((n) => log.append(labelled(n, 5000)));
      return { machine, log, resume, appends, states: appends.map(watch) };
    }
    const turn = () => new Promise((resolve) => setImmediate(resolve));

    test("appends wait, and go on in order once there is room", async () => {
      const { machine, log, resume, appends, states } = await stalled();
      machine.clock.advance(4999);
      await turn();
      expect(states.at(-1)!.outcome).toBe("pending");
      resume();
      await Promise.all(appends);
      expect(await labels(log)).toEqual(upTo(40));
    });

    test("after 5 s those waiting fail as busy, leave nothing, and may be retried", async () => {
      const { machine, log, resume, appends, states } = await stalled();
      machine.clock.advance(4000);
      const small = watch(log.append(labelled("small", 10)));
      machine.clock.advance(1000);
      await expect(appends.at(-1)).rejects.toMatchObject({ code: "STORE_BUSY", retriable: true });
      resume();
      await Promise.allSettled(appends);

      const stored = states.findIndex(({ outcome }) => outcome !== "resolved");
      expect(stored).toBeGreaterThan(0);
      for (const state of [...states.slice(stored), small])
        expect(state.outcome).toBe("STORE_BUSY");
      await log.append(labelled(stored));
      expect(await labels(log)).toEqual(upTo(stored + 1));
    });
  });

  test("a roll into a spare segment waits for no allocation", async () => {
    const machine = new Machine({ writePath, spareSegments: 3 });
    const log = await machine.open();
    await machine.disk.idle();
    machine.hold("allocate");
    for (let n = 0; n < 3; n++) await log.append(labelled(n, 10_000));
    expect(log.pointers.flushed).toBeGreaterThan(32 * KIB);
  });

  test("a failed allocation is reported once, and tried again unasked", async () => {
    const machine = new Machine({ writePath });
    const mend = machine.disk.intercept(({ operation, path }) =>
      operation === "allocate" && path.endsWith("16384.tmp") ? "EIO" : undefined,
    );
    const log = await machine.open();
    const appended = log.append(labelled(0, 10_000));
    await machine.pass(2000);
    mend();
    await machine.pass(500);
    await appended;
    expect(machine.warnings).toEqual(["allocation-failed", "allocation-resumed"]);
  });

  test("asynchronous flush syncs early rather than let unsynced bytes grow", async () => {
    const log = await new Machine({ writePath }).open({ flush: "async" });
    for (let n = 0; n < 100; n++) {
      await log.append(labelled(n, 5000));
      expect(log.pointers.written - log.pointers.flushed).toBeLessThan(128 * KIB);
    }
  });
});

test("beyond 256 MiB all waiting appends fail together, and none overtakes them", async () => {
  const machine = new Machine({ segmentBytes: 1024 * KIB });
  const log = await machine.open();
  const resume = machine.hold("sync", SEGMENT_FILE);
  const payload = labelled("large", 30 * KIB);
  const burst = (count: number) => upTo(count).map(() => watch(log.append(payload)));
  const outcomes = (states: { outcome: string }[]) => new Set(states.map((it) => it.outcome));
  const [admitted, waiting] = [burst(3), burst(8500)];
  await nextTurn();
  expect(outcomes(waiting)).toEqual(new Set(["pending"]));
  waiting.push(...burst(300));
  await Promise.resolve();
  waiting.push(watch(log.append(labelled("small", 10))));
  await nextTurn();
  expect(outcomes(waiting)).toEqual(new Set(["STORE_BUSY"]));
  resume();
  await Promise.all(upTo(10).map(() => log.append(payload)));
  expect(outcomes(admitted)).toEqual(new Set(["resolved"]));
  expect(await labels(log)).toEqual(Array(13).fill("large"));
});

test("an append that waited for a failing allocation is told why", async () => {
  const machine = new Machine();
  machine.disk.intercept(({ operation }) => (operation === "space" ? "ENOENT" : undefined));
  const log = await machine.open();
  const failure = log.append(labelled(0, 10_000)).catch((error) => error);
  await machine.pass(5000);
  expect(await failure).toMatchObject({
    code: "STORE_BUSY",
    message: expect.stringMatching(/Cannot allocate.*ENOENT/),
    cause: { code: "STORE_IO", cause: { code: "ENOENT" } },
  });
});
