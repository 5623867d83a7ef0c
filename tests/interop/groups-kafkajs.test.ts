import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { formGroup } from "../../packages/broker/test/groups-support.ts";
import { serverAndClient } from "../support/consuming.ts";
import { expectToShareATopic, memberFile } from "./groups-support.ts";

test(
  "KafkaJS consumers share a topic, across a kill of the broker",
  { timeout: 120_000 },
  async () => {
    await expectToShareATopic({
      command: (address) => [process.execPath, memberFile("kafkajs.js"), address],
      protocol: "RoundRobinAssigner",
      rejoins: true,
    });
  },
);

test("KafkaJS describes and deletes groups, deletes records and replaces settings", async () => {
  const { server } = await serverAndClient({ firstRebalanceDelay: "0s" });
  const { broker, address } = server;
  const admin = new kafkajs.Kafka({ brokers: [address], logLevel: 0 }).admin();
  onTestFinished(() => admin.disconnect());
  await admin.connect();
  await broker.send("t", [{ value: "a" }, { value: "b" }]);
  await formGroup(broker, "live");
  await broker.groups.commit("g", [{ topic: "t", partition: 0, offset: 1, metadata: "m" }]);

  const [live] = (await admin.describeGroups(["live"])).groups;
  expect(live).toMatchObject({ state: "Stable", members: [{ clientId: "c" }] });
  expect(await admin.fetchOffsets({ groupId: "g" })).toEqual([
    { topic: "t", partitions: [{ partition: 0, offset: "1", metadata: "m" }] },
  ]);
  await expect(admin.deleteGroups(["live"])).rejects.toThrow("DeleteGroups");
  await admin.deleteGroups(["g"]);
  expect((await admin.listGroups()).groups).toEqual([
    { groupId: "live", protocolType: "consumer" },
  ]);

  await admin.deleteTopicRecords({ topic: "t", partitions: [{ partition: 0, offset: "1" }] });
  expect(broker.offsets("t", 0)).toEqual({ start: 1, end: 2 });
  const configEntries = [{ name: "retention.ms", value: "5000" }];
  await admin.alterConfigs({
    validateOnly: false,
    resources: [{ type: 2, name: "t", configEntries }],
  });
  expect(broker.topics.get("t")!.config).toEqual({ "retention.ms": "5000" });
});
