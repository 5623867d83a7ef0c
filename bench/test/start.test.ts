import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Scratch } from "../src/harness/scratch.ts";
import { History } from "../src/rows/start/history.ts";
import { VARVE } from "../src/rows/start/systems.ts";

const WRONG = { code: "BENCH_WRONG_DATA" };
const SHAPE = { connections: 2, requestsInFlight: 2, batchesPerRequest: 2, messagesPerBatch: 64 };

test("a restart passes only if all that was acknowledged is there, and nothing else", async () => {
  await using scratch = new Scratch(join(tmpdir(), "varve-bench-test-"));
  await using history = new History(await VARVE.install(scratch.path), 4);
  await history.start();
  await history.append(SHAPE, 2 * 1024 * 1024);
  await history.kill();
  await history.start();
  await expect(history.check()).resolves.toBeUndefined();

  const last = history.sent.pop();
  await expect(history.check()).rejects.toMatchObject(WRONG);
  history.sent.push(last, last);
  await expect(history.check()).rejects.toMatchObject(WRONG);
});
