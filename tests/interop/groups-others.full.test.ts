import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached } from "@varve/bench";
import { expect, test } from "vitest";
import { run, scratchDirectory } from "../support/index.ts";
import { expectToShareATopic, memberFile } from "./groups-support.ts";

/** The first run downloads the client. */
const FETCHING = { timeout: 600_000 };

async function succeed(cwd: string, ...command: string[]) {
  const { code, stderr } = await run(command, { cwd });
  expect(code, stderr).toBe(0);
}

test.for(["range", "cooperative-sticky"])("kcat -G shares a topic with %s", async (protocol) => {
  const settings = [
    "auto.offset.reset=earliest",
    "auto.commit.interval.ms=100",
    "heartbeat.interval.ms=100",
    "fetch.wait.max.ms=100",
    "reconnect.backoff.max.ms=200",
    `partition.assignment.strategy=${protocol}`,
  ].flatMap((setting) => ["-X", setting]);
  await expectToShareATopic({
    command: (address) => [
      "kcat",
      "-Eu",
      "-b",
      address,
      ...settings,
      "-f",
      "read %s\n",
      "-G",
      "g",
      "t",
    ],
    protocol,
  });
});

test("confluent-kafka for Python shares a topic", FETCHING, async () => {
  const library = await cached("confluent-kafka-2.16.2", (cwd) =>
    succeed(cwd, "pip", "install", "--target", ".", "confluent-kafka==2.16.2"),
  );
  await expectToShareATopic({
    command: (address) => ["python3", memberFile("member.py"), address],
    env: { PYTHONPATH: library },
    protocol: "cooperative-sticky",
  });
});

test("franz-go shares a topic", FETCHING, async () => {
  const cwd = scratchDirectory();
  copyFileSync(memberFile("member.go"), join(cwd, "member.go"));
  writeFileSync(join(cwd, "go.mod"), "module member\nrequire github.com/twmb/franz-go v1.22.4\n");
  await succeed(cwd, "go", "mod", "tidy");
  await succeed(cwd, "go", "build");
  await expectToShareATopic({
    command: (address) => [join(cwd, "member"), address],
    protocol: "cooperative-sticky",
  });
});

test("@platformatic/kafka shares a topic", FETCHING, async () => {
  const directory = await cached("platformatic-kafka-1.35.0", (cwd) =>
    succeed(cwd, "npm", "install", "--prefix=.", "--ignore-scripts", "@platformatic/kafka@1.35.0"),
  );
  const library = join(directory, "node_modules/@platformatic/kafka/dist/index.js");
  await expectToShareATopic({
    command: (address) => [process.execPath, memberFile("platformatic.js"), library, address],
    protocol: "roundrobin",
  });
});
