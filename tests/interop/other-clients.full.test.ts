// Each program in echoes/ sends three messages with each codec, to the topic of that name, reads
// them back, and prints them. Needs kcat, Python and Go.

import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect as dial } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cached } from "@varve/bench";
import { connect } from "@varve/client";
import { readBatchHeader } from "@varve/protocol/records";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { RawClient } from "../../apps/server/test/kafka-support.ts";
import { collect, run, ServerProcess } from "../support/index.ts";
import { expectToShareATopic, memberFile } from "./groups-support.ts";

/** The first run downloads the client. */
const FETCHING_MS = 600_000;
const CODECS = ["none", "gzip", "snappy", "lz4", "zstd"];
const SENT = ["v".repeat(500), "", null];

// Each test starts several processes in turn.
vi.setConfig({ testTimeout: 180_000 });

const echoFile = (name: string) => fileURLToPath(new URL(`echoes/${name}`, import.meta.url));

async function succeed(command: string[], options: Parameters<typeof run>[1]) {
  const { code, stdout, stderr } = await run(command, options);
  expect(code, stderr).toBe(0);
  return stdout.toString();
}

async function expectToEcho(command: string[], { env = {}, codecs = CODECS } = {}) {
  await using server = await ServerProcess.start({ flags: ["--first-rebalance-delay=0s"] });
  await using varve = await connect(server.address);
  for (const codec of codecs) await varve.topics.create(codec, { partitions: 1 });
  const output = await succeed([...command, server.address, ...codecs], { env });
  expect(
    output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(codecs.flatMap((codec) => SENT.map((data) => [codec, data, data, data])));

  const raw = new RawClient(dial(server.port, "127.0.0.1"));
  onTestFinished(() => void raw.socket.destroy());
  const text = (data: Buffer | null) => data?.toString() ?? null;
  for (const codec of codecs) {
    const stored = await collect(varve.read(codec));
    expect(stored.map(({ key, value }) => [text(key), text(value)])).toEqual(
      SENT.map((data) => [data, data]),
    );
    // A client falls back, in silence, if it misses a version that it looks for.
    const { records } = await raw.fetch(0, {}, codec);
    expect(readBatchHeader(records!)).toMatchObject({ compression: codec, baseSequence: 0 });
  }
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

describe("confluent-kafka for Python", () => {
  const env = { PYTHONPATH: "" };
  beforeAll(async () => {
    env.PYTHONPATH = await cached("confluent-kafka-2.16.2", async (cwd) => {
      await succeed(
        ["python3", "-m", "pip", "install", "--target", ".", "confluent-kafka==2.16.2"],
        { cwd },
      );
    });
  }, FETCHING_MS);

  test("sends and reads every codec", () =>
    expectToEcho(["python3", echoFile("echo.py")], { env }));

  test("shares a topic", async () => {
    await expectToShareATopic({
      command: (address) => ["python3", memberFile("member.py"), address],
      env,
      protocol: "cooperative-sticky",
    });
  });
});

describe("franz-go", () => {
  let cwd: string;
  beforeAll(async () => {
    cwd = mkdtempSync(join(tmpdir(), "varve-test-"));
    copyFileSync(memberFile("member.go"), join(cwd, "member.go"));
    copyFileSync(echoFile("echo.go"), join(cwd, "echo.go"));
    writeFileSync(
      join(cwd, "go.mod"),
      "module clients\nrequire github.com/twmb/franz-go v1.22.4\n",
    );
    await succeed(["go", "mod", "tidy"], { cwd });
    for (const file of ["member.go", "echo.go"]) await succeed(["go", "build", file], { cwd });
    return () => rmSync(cwd, { recursive: true });
  }, FETCHING_MS);

  test("sends and reads every codec", () => expectToEcho([join(cwd, "echo")]));

  test("shares a topic", async () => {
    await expectToShareATopic({
      command: (address) => [join(cwd, "member"), address],
      protocol: "cooperative-sticky",
      rejoins: true,
    });
  });
});

describe("@platformatic/kafka", () => {
  let library: string;
  beforeAll(async () => {
    const directory = await cached("platformatic-kafka-1.35.0", async (cwd) => {
      await succeed(
        ["npm", "install", "--prefix=.", "--ignore-scripts", "@platformatic/kafka@1.35.0"],
        { cwd },
      );
    });
    library = join(directory, "node_modules/@platformatic/kafka/dist/index.js");
  }, FETCHING_MS);

  // It takes zstd from Node, which has none before version 22.
  test("sends and reads every codec but zstd", () =>
    expectToEcho([process.execPath, echoFile("platformatic.js"), library], {
      codecs: CODECS.slice(0, -1),
    }));

  test("shares a topic", async () => {
    await expectToShareATopic({
      command: (address) => [process.execPath, memberFile("platformatic.js"), library, address],
      protocol: "roundrobin",
    });
  });
});
