import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { kafkaClassPath, runWithKafka } from "@varve/bench";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { run } from "../support/index.ts";
import { expectToShareATopic, groupRig, memberFile, said, stop } from "./groups-support.ts";

const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"];
const directory = mkdtempSync(join(tmpdir(), "varve-test-"));
let classPath: string;

// Each test starts several processes in turn.
vi.setConfig({ testTimeout: 180_000 });

// The first run downloads the jars.
beforeAll(async () => {
  classPath = `${await kafkaClassPath()}${delimiter}${directory}`;
  const compile = ["javac", "-proc:none", "-cp", classPath, "-d", directory];
  const { code, stderr } = await run([...compile, memberFile("Member.java")]);
  expect(code, stderr).toBe(0);
}, 600_000);
afterAll(() => rmSync(directory, { recursive: true }));

const member = (...args: string[]) => ["java", ...QUICK_START, "-cp", classPath, "Member", ...args];

test.for([
  ["RangeAssignor", "range", "4"],
  ["CooperativeStickyAssignor", "cooperative-sticky", "2"],
])("Java consumers share a topic with the %s", async ([assignor, protocol, givenUp]) => {
  const setting = `partition.assignment.strategy=org.apache.kafka.clients.consumer.${assignor}`;
  const { first, second } = await expectToShareATopic({
    command: (address) => member(address, setting),
    protocol,
  });
  expect(said(first, "revoked")[0]).toBe(givenUp);
  expect([...said(first, "lost"), ...said(second, "lost")]).toEqual([]);
});

test("a static Java consumer is replaced without a rebalance, and the old one is fenced", async () => {
  const rig = await groupRig();
  const start = (id: string) => rig.start(member(rig.server.address, `group.instance.id=${id}`));
  const leader = start("a");
  await rig.sharedBy(1);
  const other = start("b");
  const { generation } = await rig.sharedBy(2);
  await rig.round();

  const successor = start("a");
  await leader.outcome;
  expect(leader.stdout()).toMatch(/^fenced$/m);
  await rig.round();
  expect(said(successor, "read")).toHaveLength(2);
  expect(said(other, "revoked")).toEqual([]);
  expect(await rig.group()).toMatchObject({ state: "stable", generation });
});

test(
  "Kafka's tools manage a group, delete records and describe the broker",
  { timeout: 300_000 },
  async () => {
    const rig = await groupRig();
    const { address, dataDir } = rig.server;
    const tool = (main: string, args: string) =>
      runWithKafka(
        `org.apache.kafka.tools.${main}`,
        [...args.split(" "), "--bootstrap-server", address],
        QUICK_START,
      );
    const groups = (args: string) => tool("consumer.group.ConsumerGroupCommand", args);
    const offsets = async () => (await rig.group()).partitions.map(({ offset }) => offset);
    const reset = "--group g --topic t --reset-offsets --to-earliest --execute";
    const consumer = rig.start(member(address, "client.id=reader"));
    await rig.round();

    expect(await groups("--list --state")).toMatch(/g +Stable/);
    expect(await groups("--group g --describe")).toMatch(
      /g +t +3 +1 +1 +0 +reader-\S+ +\/127.0.0.1 +reader/,
    );
    expect(await groups(reset)).toContain("current state is Stable");
    await stop(consumer);
    await groups(reset);
    expect(await offsets()).toEqual([0, 0, 0, 0]);
    await groups("--group g --topic t:0,1 --delete-offsets");
    expect(await offsets()).toEqual([0, 0]);
    expect(await groups("--group g --delete")).toContain("was successful");
    expect(await rig.varve.offsets.list()).toEqual([]);

    const file = join(directory, "offsets.json");
    const partitions = [{ topic: "t", partition: 2, offset: -1 }];
    writeFileSync(file, JSON.stringify({ version: 1, partitions }));
    const deleted = await tool("DeleteRecordsCommand", `--offset-json-file ${file}`);
    expect(deleted).toMatch(/t-2\s+low_watermark: 1/);
    expect(await tool("LogDirsCommand", "--describe")).toContain(`"logDir":"${dataDir}"`);
  },
);
