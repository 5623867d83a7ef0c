import type { Readable } from "node:stream";
import { loadPackage } from "../../peers/npm.ts";
import { type Library, sendInLists } from "./client.ts";

export const PLATFORMATIC = ["@platformatic/kafka", "2.15.0"] as const;

interface Platformatic {
  Producer: new (options: object) => { send(options: object): Promise<unknown> };
  Consumer: new (options: object) => {
    consume(options: object): Promise<Readable>;
    close(force: boolean): Promise<void>;
  };
}

export async function openPlatformatic(address: string): Promise<Library> {
  const { Producer, Consumer } = (await loadPackage(...PLATFORMATIC)) as Platformatic;
  const common = { clientId: "bench", bootstrapBrokers: [address] };
  const producer = new Producer({ ...common, idempotent: true, acks: -1 });
  return {
    produce: (topic, count, next, tuning) =>
      sendInLists(
        count,
        tuning,
        () => ({ topic, value: next(), partition: 0 }),
        (messages) => producer.send({ messages }),
      ),
    async read(topic, reader, { fetchBytes }) {
      const consumer = new Consumer({ ...common, groupId: topic });
      const stream = await consumer.consume({
        topics: [topic],
        mode: "earliest",
        autocommit: false,
        maxBytes: fetchBytes,
        maxBytesPerPartition: fetchBytes,
        // Only the fetch after the last message waits, and closing waits for it.
        maxWaitTime: 100,
      });
      reader.begin();
      // Events cost no promise for each message, as iterating does.
      stream.on("data", ({ value }: { value: Buffer }) => reader.take(value));
      await reader.done;
      await consumer.close(true);
    },
  };
}
