import type { Child } from "../../harness/child.ts";
import type { Resources } from "../../harness/resources.ts";
import { Worker } from "../../harness/worker.ts";
import { createTopic } from "../../load/topic.ts";
import { type JavaClient, startJavaClient } from "../../peers/java.ts";
import { KAFKA_VERSION, kafkaClassPath } from "../../peers/kafka-jars.ts";
import { assignments, KAFKA_TUNINGS, type KafkaConfig, startKafka } from "../../peers/kafka.ts";
import { describeRocketMq, startRocketMqWith } from "../../peers/rocketmq.ts";
import { startVarve, varveArguments } from "../../peers/varve.ts";
import type { Paced, PacedMethods } from "./worker.ts";

const WORKER = new URL("./worker.js", import.meta.url);
const KAFKA: KafkaConfig = {
  ...KAFKA_TUNINGS[0],
  properties: { ...KAFKA_TUNINGS[0].properties, "flush.messages": 1 },
};

/** A broker, and one process that both sends and receives. */
export interface System {
  readonly name: string;
  readonly description: string;
  /** The client's settings on trial: what `prepare` takes, by what the setup calls it. */
  readonly tunings: Readonly<Record<string, string>>;
  readonly warmUpSeconds: number;
  /** A broker that is paused between its turns, since it never goes idle. */
  readonly restless?: Child;
  /** Makes a topic of one partition, and connects. */
  prepare(topic: string, tuning: string): Promise<unknown>;
  run(messages: number, rate: number): Promise<Paced>;
}

export async function varve(directory: string, resources: Resources): Promise<System> {
  const { port } = resources.use(await startVarve(directory));
  const worker = resources.use(new Worker<PacedMethods>("Varve's client", WORKER));
  return {
    name: "Varve",
    description: `Varve: \`varve ${varveArguments("DIR").join(" ")}\`, and the SDK's defaults.`,
    tunings: { defaults: "" },
    warmUpSeconds: 32,
    async prepare(topic) {
      await createTopic(port, topic, 1);
      await worker.call("prepare", port, topic);
    },
    run: (messages, rate) => worker.call("run", messages, rate),
  };
}

export async function kafka(directory: string, resources: Resources): Promise<System> {
  const { port } = resources.use(await startKafka(directory, KAFKA));
  const launch = { classPath: await kafkaClassPath(), directory };
  const client = resources.use(await startJavaClient("KafkaPaced", [`${port}`], launch));
  const tunings = ["0/1", "0/5", "1/1", "2/5"].map((tuning): [string, string] => [
    `\`linger.ms=${tuning.replace("/", "` with ")} in flight`,
    tuning,
  ]);
  return {
    name: "Kafka, durable",
    description: `Kafka ${KAFKA_VERSION}: \`${KAFKA.javaOptions.join(" ")}\`, with \`${assignments(KAFKA.properties).join(" ")}\`.`,
    tunings: Object.fromEntries(tunings),
    warmUpSeconds: 48,
    async prepare(topic, tuning) {
      await createTopic(port, topic, 1);
      await client.ask("prepare", topic, tuning);
    },
    run: runner(client),
  };
}

export async function rocketMq(directory: string, resources: Resources): Promise<System> {
  const { broker, client } = await startRocketMqWith("RocketPaced", directory, resources);
  return {
    name: "RocketMQ, durable",
    description: describeRocketMq(),
    tunings: { "what is due in one batch": "256", "a request for each message": "1" },
    warmUpSeconds: 36,
    restless: broker,
    prepare: (topic, tuning) => client.ask("prepare", topic, tuning),
    run: runner(client),
  };
}

function runner(client: JavaClient): System["run"] {
  return async (messages, rate) => {
    const answer = await client.ask("run", messages, rate);
    const [acknowledged = 0, received = 0, p50 = NaN, p99 = NaN] = answer;
    return { acknowledged, received, p50Ms: p50 / 1e6, p99Ms: p99 / 1e6 };
  };
}
