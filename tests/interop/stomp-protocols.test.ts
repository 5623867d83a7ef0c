// One message from each protocol, read by each.

import { connect } from "@varve/client";
import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { Client } from "../stomp/client.ts";
import { readAll, ServerProcess } from "../support/index.ts";

const key = "größe";
const value = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const HEADERS = { "content-type": "image/png", note: " 湖:\n\\ ", empty: "" };
const ESCAPED_NOTE = " 湖\\c\\n\\\\ ";
const EXPECTED = ["Kafka", "SDK", "HTTP", "STOMP"].map((from) => ({
  key,
  value,
  headers: { ...HEADERS, from },
}));

const textsOf = (pairs: Iterable<[string, unknown]>) =>
  Object.fromEntries(Array.from(pairs, ([name, bytes]) => [name, String(bytes)]));

test("Kafka's clients, the SDK, HTTP and STOMP each read what each has sent", async () => {
  await using server = await ServerProcess.start({ flags: ["--first-rebalance-delay", "0s"] });
  const kafka = new kafkajs.Kafka({
    brokers: [server.address],
    logLevel: kafkajs.logLevel.NOTHING,
  });
  const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  const consumer = kafka.consumer({ groupId: "kafka", maxWaitTimeInMs: 50 });
  onTestFinished(() => producer.disconnect());
  await Promise.all([producer.connect(), consumer.connect()]);
  await using sdk = await connect(server.address);
  using stomp = await Client.connect(server.stompPort);
  const post = async (path: string, body: object) => {
    const json = { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
    return (
      await fetch(`${server.url}/api/v1/topics/t/${path}`, { method: "POST", ...json })
    ).json();
  };

  const [ofKafka, ofSdk, ofHttp, ofStomp] = EXPECTED.map(({ headers }) => headers);
  const compression = kafkajs.CompressionTypes.GZIP;
  await producer.send({ topic: "t", compression, messages: [{ key, value, headers: ofKafka }] });
  await sdk.send("t", value, { key, headers: ofSdk });
  await post("messages", {
    messages: [{ key, valueBase64: value.toString("base64"), headers: ofHttp }],
  });
  const frame = { destination: "/topic/t", "content-length": value.length, JMSXGroupID: key };
  await stomp.do("SEND", { ...frame, ...ofStomp, note: ESCAPED_NOTE }, value);

  const byKafka: object[] = [];
  await consumer.subscribe({ topic: "t", fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ message: { key, value, headers = {} } }) =>
      void byKafka.push({ key: String(key), value, headers: textsOf(Object.entries(headers)) }),
  });
  await expect
    .poll(() => byKafka, { timeout: 20_000 })
    .toEqual(EXPECTED)
    .finally(() => consumer.disconnect());

  const bySdk = (await readAll(server.address, "t")).map(({ key, value, headers }) => ({
    key: String(key),
    value,
    headers: textsOf(headers.map((one) => [one.key, one.value])),
  }));
  expect(bySdk).toEqual(EXPECTED);

  const bytesOf = ({ data, encoding }) => Buffer.from(data, encoding);
  const { deliveries } = await post("subscriptions/http/receive", { maxMessages: 4 });
  const byHttp = deliveries.map(({ message: { key, value, headers } }) => ({
    key: key.data,
    value: bytesOf(value),
    headers: textsOf(headers.map((one) => [one.key, bytesOf(one.value)])),
  }));
  expect(byHttp).toEqual(EXPECTED);

  await stomp.subscribe("/queue/t");
  for (const { headers } of EXPECTED) {
    const message = await stomp.next();
    expect(message.body).toEqual(value);
    expect(message.headers).toMatchObject({ ...headers, note: ESCAPED_NOTE, JMSXGroupID: key });
  }
});
