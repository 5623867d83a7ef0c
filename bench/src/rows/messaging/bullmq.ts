import { installPackage, loadPackage } from "../../peers/npm.ts";
import { REDIS_SETTINGS, redisVersion } from "../../peers/redis.ts";
import type { Outgoing, Sdk } from "./sdk.ts";

const VERSION = "6.9.0";
const IOREDIS_VERSION = "6.2.0";

interface Job {
  readonly name: string;
  readonly data: string;
  readonly opts: object;
}

interface BullMq {
  Queue: new (
    name: string,
    options: object,
  ) => {
    add(name: string, data: string, options: object): Promise<unknown>;
    addBulk(jobs: readonly Job[]): Promise<unknown>;
    getJobCounts(): Promise<Record<string, number>>;
  };
  Worker: new (
    name: string,
    handle: (job: Job) => Promise<void>,
    options: object,
  ) => { waitUntilReady(): Promise<unknown>; close(): Promise<void> };
}

export function installBullMq(): Promise<string> {
  return installPackage("bullmq", VERSION, { ioredis: IOREDIS_VERSION });
}

export async function describeBullMq(): Promise<string> {
  const settings = Object.entries(REDIS_SETTINGS).map(
    ([name, value]) => `${name} ${value || '""'}`,
  );
  return `BullMQ ${VERSION} with ioredis ${IOREDIS_VERSION}: \`removeOnComplete\`. Redis ${await redisVersion()}: \`${settings.join(", ")}\`.`;
}

export async function openBullMq(port: number, name: string): Promise<Sdk> {
  const { Queue, Worker } = (await loadPackage("bullmq", VERSION)) as BullMq;
  const connection = { host: "127.0.0.1", port };
  const queue = new Queue(name, { connection });
  let worker: InstanceType<typeof Worker> | undefined;
  return {
    send(messages) {
      const jobs = messages.map(jobOf);
      const [job] = jobs;
      return job && jobs.length === 1
        ? queue.add(job.name, job.data, job.opts)
        : queue.addBulk(jobs);
    },
    async consume(concurrency, handle) {
      worker = new Worker(name, (job) => Promise.resolve(handle(job.data)), {
        connection,
        concurrency,
      });
      await worker.waitUntilReady();
    },
    stop: () => worker?.close() ?? Promise.resolve(),
    async remaining() {
      const { delayed = 0, ...others } = await queue.getJobCounts();
      return { messages: Object.values(others).reduce((sum, each) => sum + each), timers: delayed };
    },
  };
}

function jobOf({ text, at }: Outgoing): Job {
  // A job is due at its timestamp plus its delay.
  const timestamp = Date.now();
  const delay = at === undefined ? 0 : Math.max(0, at - timestamp);
  return { name: "job", data: text, opts: { timestamp, delay, removeOnComplete: true } };
}
