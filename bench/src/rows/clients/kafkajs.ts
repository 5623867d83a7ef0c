import { loadPackage } from "../../peers/npm.ts";
import { type Library, sendInLists } from "./client.ts";

export const KAFKAJS = ["kafkajs", "2.2.4"] as const;

interface Consumer {
  readonly events: { readonly GROUP_JOIN: string };
  on(event: string, listener: () => void): void;
  connect(): Promise<void>;
  subscribe(options: object): Promise<void>;
  run(options: {
    autoCommit: boolean;
    eachBatch(payload: { batch: { messages: { value: Buffer | null }[] } }): Promise<void>;
  }): Promise<void>;
  disconnect(): Promise<void>;
}

interface KafkaJs {
  Kafka: new (options: object) => {
    producer(options: object): { connect(): Promise<void>; send(record: object): Promise<unknown> };
    consumer(options: object): Consumer;
  };
  logLevel: { ERROR: number };
}

export async function openKafkaJs(address: string): Promise<Library> {
  const { Kafka, logLevel } = (await loadPackage(...KAFKAJS)) as KafkaJs;
  const kafka = new Kafka({ brokers: [address], logLevel: logLevel.ERROR });
  const producer = kafka.producer({ idempotent: true });
  await producer.connect();
  return {
    produce: (topic, count, next, tuning) =>
      sendInLists(
        count,
        tuning,
        () => ({ value: next(), partition: 0 }),
        (messages) => producer.send({ topic, messages, acks: -1 }),
      ),
    async read(topic, reader, { fetchBytes }) {
      const consumer = kafka.consumer({
        groupId: topic,
        maxBytes: fetchBytes,
        maxBytesPerPartition: fetchBytes,
        // Only the fetch after the last message waits, and closing waits for it.
        maxWaitTimeInMs: 100,
      });
      consumer.on(consumer.events.GROUP_JOIN, () => reader.begin());
      await consumer.connect();
      await consumer.subscribe({ topics: [topic], fromBeginning: true });
      await consumer.run({
        autoCommit: false,
        eachBatch({ batch }) {
          for (const { value } of batch.messages) reader.take(value);
          return Promise.resolve();
        },
      });
      await reader.done;
      await consumer.disconnect();
    },
  };
}
