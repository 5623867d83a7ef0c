import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Resources } from "../../harness/resources.ts";
import type { Session } from "../../harness/session.ts";
import { NAME_SERVER, startRocketMq } from "../../peers/rocketmq.ts";
import { Ledger } from "./ledger.ts";
import { IN_BULK, MESSAGE_BYTES, startBroker, startClient } from "./systems.ts";
import { BLOCK, STRIDE, type Wave } from "./wave.ts";
import type { SdkName } from "./worker.ts";

const ROCKETMQ_CLIENT = fileURLToPath(new URL("../../../java/RocketTimers.java", import.meta.url));
const ANSWER_MS_MAX = 180_000;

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
  const client = startBeside("RocketMQ's client", [
    "-Xms512m",
    "-Xmx512m",
    "-XX:+AlwaysPreTouch",
    "-XX:+UseParallelGC",
    ROCKETMQ_CLIENT,
    NAME_SERVER,
    new Ledger(0, MESSAGE_BYTES).text(0),
    String(IN_FLIGHT),
  ]);
  let asked = 0;
  const ask = async (...words: (string | number)[]): Promise<number> => {
    const answer = new RegExp(`^answer ${++asked} (\\d+)\\n`, "m");
    client.process.stdin?.write(`${words.join(" ")}\n`);
    const probe = (): Promise<string | undefined> =>
      Promise.resolve(answer.exec(client.output)?.[1]);
    return Number(await client.until(`it answered ${words[0]}`, ANSWER_MS_MAX, probe));
  };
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
