// Holds each conversation in differential/*.cases.ts with Varve and with Kafka, and compares the
// answers. To add some, add such a file: its default export is a `Family`.

import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startKafka } from "@varve/bench";
import { beforeAll, expect, test } from "vitest";
import { ServerProcess } from "../support/index.ts";
import { EVERYWHERE, unexplained } from "./differential/compare.ts";
import { Conversation, type Family, type Side } from "./differential/conversation.ts";

const KAFKA = {
  name: "small",
  javaOptions: ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"],
  properties: {
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    // A conversation that reads a group before Kafka has written it then fails every time.
    "group.coordinator.append.linger.ms": 20,
    // Kafka's retention goes by the messages' own timestamps, which here are old.
    "log.retention.check.interval.ms": 3_600_000,
  },
};

const seed = Number(process.env.SEED ?? 1);
const MANUAL = readFileSync(new URL("../../docs/compatibility.md", import.meta.url), "utf8");
const names = readdirSync(new URL("differential", import.meta.url)).flatMap(
  (file) => /^(.+)\.cases\.ts$/.exec(file)?.[1] ?? [],
);
const ports = { Varve: 0, Kafka: 0 };

// The first run downloads the jars.
beforeAll(async () => {
  const directory = mkdtempSync(join(tmpdir(), "varve-test-"));
  const kafka = await startKafka(directory, KAFKA);
  const varve = await ServerProcess.start({ flags: ["--first-rebalance-delay=0s"] });
  Object.assign(ports, { Varve: varve.port, Kafka: kafka.port });
  return async () => {
    await Promise.all([kafka[Symbol.asyncDispose](), varve.close()]);
    rmSync(directory, { recursive: true, force: true });
  };
}, 600_000);

test.for(names)(`%s: answers as Kafka does (SEED=${seed})`, { timeout: 300_000 }, async (name) => {
  const family: Family = (await import(`./differential/${name}.cases.ts`)).default;
  const hold = async (side: Side) => {
    const talk = new Conversation({ side, port: ports[side], seed, prefix: name });
    await family.converse(talk);
    return talk;
  };
  const [varve, kafka] = await Promise.all([hold("Varve"), hold("Kafka")]);
  const excuses = [...EVERYWHERE, ...(family.excuses ?? [])];

  expect(varve.exchanges.length).toBeGreaterThan(0);
  expect(unexplained(varve.exchanges, kafka.exchanges, excuses)).toEqual([]);
  const cited = [...excuses.map(({ documented }) => documented), ...varve.cited];
  expect(cited.filter((words) => !MANUAL.includes(words))).toEqual([]);
});
