import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../client/support.ts";
import { expectToTransact } from "./transactions-support.ts";

const { Kafka, logLevel, Partitioners } = kafkajs;

test("KafkaJS commits, aborts, is fenced, and reads what is committed", () =>
  expectToTransact(async (address) => {
    const kafka = new Kafka({ brokers: [address], logLevel: logLevel.NOTHING });
    const lines: string[] = [];
    const producer = async () => {
      const createPartitioner = Partitioners.DefaultPartitioner;
      const made = kafka.producer({ transactionalId: "p", idempotent: true, createPartitioner });
      onTestFinished(() => made.disconnect());
      await made.connect();
      return made;
    };
    const begin = async (by: kafkajs.Producer, value: string, offset?: string) => {
      const transaction = await by.transaction();
      await transaction.send({
        topic: "t",
        messages: [0, 1].map((partition) => ({ partition, value })),
      });
      if (offset)
        await transaction.sendOffsets({
          consumerGroupId: "g",
          topics: [{ topic: "t", partitions: [{ partition: 0, offset }] }],
        });
      return transaction;
    };
    const first = await producer();
    await (await begin(first, "committed", "1")).commit();
    await (await begin(first, "aborted", "2")).abort();
    const zombie = await begin(first, "zombie");
    const last = await begin(await producer(), "last");
    await zombie
      .commit()
      .catch(({ type }) => lines.push(type === "INVALID_PRODUCER_EPOCH" ? "fenced" : type));
    await last.commit();

    const consumer = kafka.consumer({ groupId: "reader", maxWaitTimeInMs: 50 });
    onTestFinished(() => consumer.disconnect());
    await consumer.subscribe({ topic: "t", fromBeginning: true });
    await consumer.run({
      eachMessage: async ({ partition, message }) => {
        if (partition === 0) lines.push(`read ${String(message.value)}`);
      },
    });
    await eventually(() => expect(lines).toContain("read last"));
    return lines;
  }));
