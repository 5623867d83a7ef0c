import type { Child } from "../../harness/child.ts";
import type { Resources } from "../../harness/resources.ts";
import { ACTIVEMQ_VERSION, activeMqStoresClassPath } from "../../peers/activemq-jars.ts";
import { ACTIVEMQ_JAVA_OPTIONS, startActiveMq } from "../../peers/activemq.ts";
import type { RunningBroker } from "../../peers/broker.ts";
import { startJavaClient } from "../../peers/java.ts";
import { assignments } from "../../peers/kafka.ts";
import { fetchJars } from "../../peers/maven.ts";
import { NATS_SETTINGS, NATS_VERSION, startNats } from "../../peers/nats.ts";
import { REDIS_SETTINGS, redisVersion, startRedis } from "../../peers/redis.ts";
import { describeRocketMq, startRocketMqWith } from "../../peers/rocketmq.ts";
import { javaSenders, SENDERS, type Senders } from "./senders.ts";

const JEDIS_VERSION = "7.5.3";
const JNATS_VERSION = "2.25.1";

/** A broker with its senders. */
export interface System {
  readonly broker: Child;
  readonly senders: Senders;
  /** Stands for the broker's settings among those on trial. */
  readonly variant?: string;
  /** Is paused between its turns, since it never goes idle. */
  readonly restless?: boolean;
  readonly caughtUp?: () => Promise<void>;
}

type Start = (directory: string, resources: Resources) => Promise<System>;

export interface Peer {
  readonly name: string;
  /** Varve's rate is to be at least so many times the peer's. */
  readonly ratio: number;
  /** Each of these gets a trial with each number of queues. */
  readonly starts: readonly Start[];
  readonly queueCounts: readonly number[];
  /** How long it takes until the rate stops rising. */
  readonly warmUpSeconds: number;
  describe(): Promise<string>;
}

export const PEERS: readonly Peer[] = [
  {
    name: "ActiveMQ, KahaDB",
    ratio: 10,
    starts: [kahaDb(false), kahaDb(true)],
    queueCounts: [SENDERS, 1],
    warmUpSeconds: 20,
    describe: async () =>
      `ActiveMQ ${ACTIVEMQ_VERSION}: \`${ACTIVEMQ_JAVA_OPTIONS.join(" ")}\`, set up by \`bench/java/ActiveMqBroker.java\`.`,
  },
  {
    name: "NATS JetStream, durable",
    ratio: 1.5,
    starts: [
      withClient(startNats, "NatsSenders", () =>
        fetchJars(`jnats-${JNATS_VERSION}`, [`io.nats:jnats:${JNATS_VERSION}`]),
      ),
    ],
    queueCounts: [8, 4, 16, SENDERS, 1],
    warmUpSeconds: 8,
    describe: async () => `NATS ${NATS_VERSION} with jnats ${JNATS_VERSION}: \`${NATS_SETTINGS}\`.`,
  },
  {
    name: "Redis streams, durable",
    ratio: 1,
    starts: [
      withClient(startRedis, "RedisSenders", () =>
        fetchJars(`jedis-${JEDIS_VERSION}`, [`redis.clients:jedis:${JEDIS_VERSION}`]),
      ),
    ],
    queueCounts: [1],
    warmUpSeconds: 6,
    describe: async () =>
      `Redis ${await redisVersion()} with Jedis ${JEDIS_VERSION}: \`${assignments(REDIS_SETTINGS).join(" ")}\`.`,
  },
  {
    name: "RocketMQ, durable",
    ratio: 1.5,
    starts: [
      async (directory, resources) => {
        const { broker, client } = await startRocketMqWith("RocketSenders", directory, resources);
        return { broker, senders: javaSenders(client), restless: true };
      },
    ],
    queueCounts: [1],
    warmUpSeconds: 30,
    describe: async () => describeRocketMq(),
  },
];

function kahaDb(concurrent: boolean): Start {
  const start = withClient(
    (directory) => startActiveMq(directory, ["kahadb", `${concurrent}`]),
    "ActiveMqSenders",
    activeMqStoresClassPath,
  );
  return async (directory, resources) => ({
    ...(await start(directory, resources)),
    variant: `\`concurrentStoreAndDispatchQueues=${concurrent}\``,
  });
}

function withClient(
  startBroker: (directory: string) => Promise<RunningBroker>,
  main: string,
  jars: () => Promise<string>,
): Start {
  return async (directory, resources) => {
    const classPath = await jars();
    const { child, port } = resources.use(await startBroker(directory));
    const client = await startJavaClient(main, [`${port}`], { classPath, directory });
    return { broker: child, senders: javaSenders(resources.use(client)) };
  };
}
