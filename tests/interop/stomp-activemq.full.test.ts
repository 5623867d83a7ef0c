// The scenarios that tests/stomp runs against Varve, against the broker whose conventions they are.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ACTIVEMQ_VERSION, activeMqBrokerClassPath } from "@varve/bench";
import { beforeAll, expect, test } from "vitest";
import { SCENARIOS } from "../stomp/scenarios/index.ts";
import { Stage } from "../stomp/stage.ts";
import { start } from "../support/index.ts";

const PROGRAM = fileURLToPath(new URL("stomp-activemq.java", import.meta.url));
const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"];

let port: number;
// The first run downloads the jars.
beforeAll(async () => {
  const classPath = await activeMqBrokerClassPath();
  const dataDir = mkdtempSync(join(tmpdir(), "varve-test-"));
  const broker = start(["java", ...QUICK_START, "-cp", classPath, PROGRAM, dataDir]);
  port = await new Promise((resolve, reject) => {
    broker.child.stdout.on("data", () => {
      const said = /^port (\d+)\n/m.exec(broker.stdout());
      if (said) resolve(Number(said[1]));
    });
    broker.outcome.then(({ stderr }) => reject(new Error(`ActiveMQ ended:\n${stderr}`)), reject);
  });
  return async () => {
    broker.child.stdin.end();
    await broker.outcome;
    rmSync(dataDir, { recursive: true, force: true });
  };
}, 600_000);

test.concurrent.for(SCENARIOS.map((one) => [one.name, one] as const))(
  "%s",
  async ([, { run, sees, inActiveMq = sees }], { expect }) => {
    using stage = new Stage(port);
    expect(await run(stage)).toEqual(inActiveMq);
  },
);

test("it is the version that the docs name", async () => {
  using stage = new Stage(port);
  const { server } = (await (await stage.open()).hello()).headers;
  expect(server).toBe(`ActiveMQ/${ACTIVEMQ_VERSION}`);
  const page = readFileSync(new URL("../../docs/compatibility.md", import.meta.url), "utf8");
  expect(page).toContain(`ActiveMQ ${ACTIVEMQ_VERSION}`);
});
