import { connect } from "@varve/client";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../support/consuming.ts";
import { ServerProcess, start } from "../support/index.ts";

/** A process that takes one message, prints its attempt, and then does as it is told. */
function consumerProcess(address: string, then: string) {
  const script = `
    import { writeSync } from "node:fs";
    import { connect } from "@varve/client";
    const varve = await connect("${address}");
    const consumer = varve.consume("jobs", { group: "workers", lease: "1s" }, ({ attempt }) => {
      writeSync(1, String(attempt));
      ${then}
    });
    await consumer.closed;
    await varve.close();`;
  const running = start([process.execPath, "--input-type=module", "--eval", script], {
    cwd: import.meta.dirname,
  });
  onTestFinished(() => void running.child.kill("SIGKILL"));
  return running;
}

test("a throw, a crash and a time-out each count, across kills of the broker, and a release does not", async () => {
  await using server = await ServerProcess.start();
  await using varve = await connect(server.address);
  await varve.send("jobs", "poison", { key: "k", headers: { origin: "test" } });
  await varve.groups.create("jobs", "workers", { retries: 2, backoff: 0 });
  const pending = async () => (await varve.groups.pending("jobs", "workers")).items;
  const killBroker = () => server.kill().then(() => server.restart());

  const failures = [
    ["1", 1, `void consumer.close(); throw new Error("no");`],
    ["2", 1, `void consumer.close({ drain: 0 }); return new Promise(() => {});`],
    ["2", 2, `process.kill(process.pid, "SIGKILL");`],
  ] as const;
  for (const [attempt, failed, then] of failures) {
    const { stdout, stderr } = await consumerProcess(server.address, then).outcome;
    expect({ stdout: String(stdout), stderr }).toEqual({ stdout: attempt, stderr: "" });
    await eventually(pending).toMatchObject([{ attempts: failed, member: undefined }]);
    await killBroker();
    // If the kill came before a lost lease was logged as such, that lease times out instead.
    await eventually(pending).toMatchObject([
      { attempts: failed, state: expect.not.stringMatching("leased") },
    ]);
  }

  // Frozen, it keeps its connection and renews nothing.
  const frozen = consumerProcess(server.address, `process.kill(process.pid, "SIGSTOP");`);
  await eventually(() => frozen.stdout()).toBe("3");
  await eventually(pending).toEqual([]);
  await killBroker();
  await eventually(pending).toEqual([]);

  const dead = async () => (await varve.groups.deadLetters("jobs", "workers")).items;
  await eventually(dead).toMatchObject([
    {
      topic: "jobs",
      partition: 0,
      offset: 0,
      reason: "exhausted",
      attempts: 3,
      key: Buffer.from("k"),
      value: Buffer.from("poison"),
      headers: [{ key: "origin", value: Buffer.from("test") }],
    },
  ]);
  expect(await varve.groups.describe("jobs", "workers")).toMatchObject({ lag: 0, deadLetters: 1 });
  await varve.close();
  await server.expectSound();
});
