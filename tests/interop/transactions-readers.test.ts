// What a Kafka client's transactions show to those who read by other protocols.

import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { openServer, valuesOf } from "../../apps/server/test/http-client.ts";
import { Client } from "../stomp/client.ts";
import { portOf } from "../stomp/support.ts";

const { Kafka, logLevel, Partitioners } = kafkajs;

test("STOMP and HTTP wait behind an open transaction, and never see an aborted one", async () => {
  const { server, broker, api } = await openServer();
  await broker.topics.create("t", { partitions: 2 });
  const kafka = new Kafka({ brokers: [server.address], logLevel: logLevel.NOTHING });
  const begin = async (transactionalId: string, value: string) => {
    const createPartitioner = Partitioners.DefaultPartitioner;
    const producer = kafka.producer({ transactionalId, idempotent: true, createPartitioner });
    onTestFinished(() => producer.disconnect());
    await producer.connect();
    const transaction = await producer.transaction();
    await transaction.send({ topic: "t", messages: [{ partition: 0, value }] });
    return transaction;
  };

  using queue = await Client.connect(portOf(server.stompAddress));
  using topic = await Client.connect(portOf(server.stompAddress));
  await queue.subscribe("/queue/t");
  await topic.subscribe("/topic/t");
  const tail = await api.watch("topics/t/messages/events");
  await tail.next();
  const receive = async () => {
    const { deliveries } = await api.post("topics/t/subscriptions/g/receive", { maxMessages: 100 });
    return valuesOf(deliveries.map(({ message }) => message));
  };

  /** All are given these and no more. A message in the other partition ends the wait for more. */
  const expectNew = async (...expected: string[]) => {
    const seen = {
      queue: await queue.texts(expected.length),
      topic: await topic.texts(expected.length),
      tail: [] as string[],
      receive: await receive(),
    };
    await broker.send("t", [{ partition: 1, value: "end" }]);
    seen.queue.push(...(await queue.textsBefore("end")));
    seen.topic.push(...(await topic.textsBefore("end")));
    await tail.until(({ messages }) => {
      seen.tail.push(...valuesOf(messages).filter((value) => value !== "end"));
      return valuesOf(messages).includes("end");
    });
    expect(await receive()).toEqual(["end"]);
    expect(seen).toEqual({ queue: expected, topic: expected, tail: expected, receive: expected });
  };
  const expectStored = async (...expected: string[]) => {
    const { messages } = await api.get("topics/t/messages?partition=0");
    const lines = (await api.get("topics/t/messages/export?partition=0")).split("\n").slice(0, -1);
    expect(valuesOf(messages)).toEqual(expected);
    expect(lines.map((line) => JSON.parse(line).value)).toEqual(expected);
  };

  const aborted = await begin("a", "aborted");
  const committed = await begin("b", "committed");
  await broker.send("t", [{ partition: 0, value: "plain" }]);
  await committed.commit();
  await expectNew();
  await expectStored();

  await begin("c", "fenced");
  await aborted.abort();
  await expectNew("committed", "plain");
  await expectStored("committed", "plain");

  const last = await begin("c", "last");
  await expectNew();
  await last.commit();
  await expectNew("last");
  await expectStored("committed", "plain", "last");
});
