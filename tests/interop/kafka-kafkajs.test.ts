import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { serve, storedBatches, storedMessages } from "./kafka-support.ts";

// KafkaJS reads only as a member of a group, so its consumer is in groups-kafkajs.test.ts.
const { CompressionTypes, ConfigResourceTypes, Kafka, logLevel, Partitioners } = kafkajs;

async function connected() {
  const server = await serve();
  const kafka = new Kafka({ brokers: [server.address], logLevel: logLevel.NOTHING });
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  const admin = kafka.admin();
  onTestFinished(() => producer.disconnect().then(() => admin.disconnect()));
  await Promise.all([producer.connect(), admin.connect()]);
  return { server, producer, admin };
}

test("KafkaJS sends keys, headers, times and nulls, plain and with gzip", async () => {
  const { server, producer, admin } = await connected();
  const expected: object[] = [];
  for (const [index, compression] of [CompressionTypes.None, CompressionTypes.GZIP].entries()) {
    const timestamp = 1000 * (index + 1);
    const messages = [
      { key: "k", value: "湖", headers: { from: "kafkajs" }, timestamp: `${timestamp}` },
      { value: null, timestamp: `${timestamp + 1}` },
    ];
    expect(await producer.send({ topic: "t", messages, compression })).toMatchObject([
      { errorCode: 0, baseOffset: `${2 * index}` },
    ]);
    expected.push(
      { key: "k", value: "湖", headers: ["from=kafkajs"], timestamp },
      { key: null, value: null, headers: [], timestamp: timestamp + 1 },
    );
  }
  expect(await storedMessages(server, "t")).toEqual(expected);
  expect(await storedBatches(server, "t")).toMatchObject([
    { compression: "none" },
    { compression: "gzip" },
  ]);
  expect(await admin.fetchTopicOffsets("t")).toMatchObject([{ low: "0", high: "4" }]);
  expect(await admin.fetchTopicOffsetsByTimestamp("t", 2001)).toEqual([
    { partition: 0, offset: "3" },
  ]);
});

test("KafkaJS creates, grows, describes and deletes a topic", async () => {
  const { admin } = await connected();
  const topics = [
    { topic: "t", numPartitions: 2, configEntries: [{ name: "retention.ms", value: "5000" }] },
  ];
  expect(await admin.createTopics({ topics })).toBe(true);
  expect(await admin.createTopics({ topics })).toBe(false);
  await admin.createPartitions({ topicPartitions: [{ topic: "t", count: 3 }] });
  expect((await admin.fetchTopicMetadata({ topics: ["t"] })).topics[0].partitions).toHaveLength(3);

  const { resources } = await admin.describeConfigs({
    resources: [{ type: ConfigResourceTypes.TOPIC, name: "t" }],
    includeSynonyms: false,
  });
  expect(resources[0].configEntries.filter(({ isDefault }) => !isDefault)).toMatchObject([
    { configName: "retention.ms", configValue: "5000" },
  ]);
  await admin.deleteTopics({ topics: ["t"] });
  expect(await admin.listTopics()).toEqual([]);
});
