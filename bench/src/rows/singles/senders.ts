import { secondsSince } from "../../harness/units.ts";
import type { Worker } from "../../harness/worker.ts";
import { VALUE_BYTES } from "../../load/batches.ts";
import { Generator } from "../../load/generator.ts";
import { readBack } from "../../load/read-back.ts";
import { requireAll } from "../../load/receipts.ts";
import { createTopic } from "../../load/topic.ts";
import type { RunningBroker } from "../../peers/broker.ts";
import type { JavaClient } from "../../peers/java.ts";
import type { SdkMethods } from "./worker.ts";

export const SENDERS = 64;

const SHAPE = {
  connections: SENDERS,
  requestsInFlight: 1,
  batchesPerRequest: 1,
  messagesPerBatch: 1,
};

/** Senders that each put one message in a request, and wait until it is durable. */
export interface Senders {
  /** The process that they run in. */
  readonly pid: number;
  /** Makes new queues, and connects. `messages` is a multiple of the senders. */
  prepare(queues: number, messages: number): Promise<Round>;
}

export interface Round {
  /** Of the topic, or what the queues' names begin with. */
  readonly name: string;
  /** Resolves to the seconds that it took. */
  readonly send: () => Promise<number>;
  /** Throws unless each message is stored whole, and once. */
  readonly check: () => Promise<void>;
}

let rounds = 0;

/** Ready-made batches of one keyed message. */
export function generatorSenders({ port }: RunningBroker): Senders {
  return {
    pid: process.pid,
    async prepare(queues, messages) {
      const topic = await createTopic(port, `round${rounds++}`, queues);
      const generator = await Generator.open(topic, SHAPE);
      return {
        name: topic.name,
        async send() {
          using sending = generator;
          const start = performance.now();
          await sending.send(messages * VALUE_BYTES);
          return secondsSince(start);
        },
        check: () => readBack(topic, generator),
      };
    },
  };
}

export function sdkSenders({ port }: RunningBroker, worker: Worker<SdkMethods>): Senders {
  return {
    pid: worker.pid,
    async prepare(queues, messages) {
      const topic = await createTopic(port, `round${rounds++}`, queues);
      await worker.call("prepare", topic, SENDERS, messages);
      return {
        name: topic.name,
        send: () => worker.call("send"),
        check: async () => requireAll(await worker.call("check"), messages),
      };
    },
  };
}

/** `client` runs a subclass of `Senders.java`. */
export function javaSenders(client: JavaClient): Senders {
  return {
    pid: client.child.pid,
    async prepare(queues, messages) {
      const name = `round${rounds++}`;
      await client.ask("prepare", name, SENDERS, queues, messages);
      return {
        name,
        send: async () => Number((await client.ask("send"))[0]) / 1e9,
        check: async () => requireAll((await client.ask("check"))[0], messages),
      };
    },
  };
}
