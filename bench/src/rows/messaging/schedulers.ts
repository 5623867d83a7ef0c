import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Resources } from "../../harness/resources.ts";
import type { Session } from "../../harness/session.ts";
import { startJavaClient } from "../../peers/java.ts";
import { NAME_SERVER, rocketMqClassPath, startRocketMq } from "../../peers/rocketmq.ts";
import { Ledger } from "./ledger.ts";
import { IN_BULK, MESSAGE_BYTES, startBroker, startClient } from "./systems.ts";
import { BLOCK, STRIDE, type Wave } from "./wave.ts";
import type { SdkName } from "./worker.ts";

export const CONCURRENCY = 256;
export const IN_FLIGHT = IN_BULK.senders * IN_BULK.messagesAtOnce;

/** A new broker, and a client of it that is already consuming. */
export interface Scheduler {
  /** Resolves to how many of the wave's timers are durable, and forgets the wave before. */
  schedule(wave: Wave): Promise<number>;
  received(): Promise<number>;
  arrivals(): Promise<Float64Array>;
}

export type SchedulerName = SdkName | "RocketMQ";

export async function startScheduler(
  name: SchedulerName,
  session: Session,
  resources: Resources,
): Promise<Scheduler> {
  if (name === "RocketMQ") return startRocketMqScheduler(session, resources);
  const broker = await startBroker(name, session, resources);
  const client = await startClient(name, broker, resources);
  await client.call("consume", CONCURRENCY);
  return {
    async schedule(wave) {
      const scheduled = await client.call("schedule", wave, IN_BULK);
      await broker.caughtUp();
      return scheduled;
    },
    received: () => client.call("received"),
    arrivals: () => client.call("arrivals"),
  };
}

async function startRocketMqScheduler(session: Session, resources: Resources): Promise<Scheduler> {
  const { path } = resources.use(session.scratch());
  const { startBeside } = await startRocketMq(path, resources);
  const client = await startJavaClient(
    "RocketTimers",
    [NAME_SERVER, new Ledger(0, MESSAGE_BYTES).text(0), String(IN_FLIGHT)],
    { classPath: await rocketMqClassPath(), directory: path, start: startBeside },
  );
  const ask = async (...words: (string | number)[]): Promise<number> =>
    Number((await client.ask(...words))[0]);
  // It answers once it has started.
  await ask("received");
  return {
    schedule: ({ count, startAt, windowMs, stopAt }) =>
      ask("schedule", count, startAt, windowMs, stopAt, Math.min(BLOCK, count), STRIDE),
    received: () => ask("received"),
    async arrivals() {
      const file = join(path, "arrivals");
      await ask("save", file);
      return new Float64Array(Uint8Array.from(await readFile(file)).buffer);
    },
  };
}
