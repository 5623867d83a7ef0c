import { setTimeout as sleep } from "node:timers/promises";
import { type Broker, openBroker } from "@varve/broker";
import { openLog } from "@varve/store";
import { wrongData } from "../../harness/errors.ts";
import { scatter } from "../../harness/random.ts";
import type { Layer } from "./layer.ts";

const TOPIC = "growth";
const PARTITIONS = 16;
const DAY_MS = 86_400_000;

export const LAYERS = { Store: openStoreLayer, Broker: openBrokerLayer, Timers: openTimersLayer };

export type LayerName = keyof typeof LAYERS;

async function openStoreLayer(directory: string): Promise<Layer> {
  const log = await openLog(directory);
  return {
    append: async (_, batches) => (await log.appendAll(batches)).positions,
    caughtUp: () => Promise.resolve(),
    read: async (_, position, check) => check((await log.read(position)).payload),
    close: () => log.close(),
  };
}

async function openBrokerLayer(dataDir: string): Promise<Layer> {
  const broker = await openBroker({ dataDir });
  if (!broker.topics.get(TOPIC)) await broker.topics.create(TOPIC, { partitions: PARTITIONS });
  return {
    async append(first, batches) {
      const outcomes = await broker.produce(
        batches.map((bytes, at) => ({ topic: TOPIC, partition: (first + at) % PARTITIONS, bytes })),
      );
      return outcomes.map((outcome) => {
        if (outcome.error) throw outcome.error;
        return outcome.baseOffset;
      });
    },
    caughtUp: () => caughtUp(broker),
    async read(number, offset, check) {
      // A limit of one byte asks for exactly one batch.
      const wanted = { topic: TOPIC, partition: number % PARTITIONS, offset, maxBytes: 1 };
      using result = await broker.fetch({ partitions: [wanted], maxBytes: 1 });
      const [fetched] = result.partitions;
      if (fetched?.error) throw fetched.error;
      const batch = fetched?.batches[0];
      return batch !== undefined && check(batch);
    },
    async find(key) {
      const { messages } = await broker.find(key, { topic: TOPIC });
      return messages.map((message) => message.offset);
    },
    close: () => broker.close(),
  };
}

/** Each batch is the value of one timer, named by its number and due at some time tomorrow. */
async function openTimersLayer(dataDir: string): Promise<Layer> {
  const broker = await openBroker({ dataDir });
  return {
    async append(first, batches) {
      const timers = batches.map((value, at) => ({
        value,
        timerId: String(first + at),
        delayMs: DAY_MS + (scatter(first + at) % DAY_MS),
      }));
      return (await broker.send(TOPIC, timers)).map(({ offset }) => offset);
    },
    caughtUp: () => caughtUp(broker),
    async read(number, _, check) {
      const value = (await broker.timers.get(TOPIC, String(number)))?.value;
      return value ? check(value) : false;
    },
    close: () => broker.close(),
  };
}

async function caughtUp(broker: Broker): Promise<void> {
  const pointers = (): { flushed: number; indexed: number } => {
    const { engine } = broker.stats();
    if (engine.kind !== "file") throw wrongData("the broker does not run the file engine");
    return { flushed: engine.log.pointers.flushed, indexed: engine.indexed };
  };
  const { flushed } = pointers();
  while (pointers().indexed < flushed) await sleep(1);
}
