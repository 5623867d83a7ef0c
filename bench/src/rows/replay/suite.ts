import { evictDirectory } from "../../harness/page-cache.ts";
import { Resources } from "../../harness/resources.ts";
import { alternate, Contender, type Sample } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import {
  atLeast,
  atMost,
  compare,
  type Comparison,
  type Target,
} from "../../harness/statistics.ts";
import { count, figure, GB, GIB, MB, MIB } from "../../harness/units.ts";
import type { RunningBroker } from "../../peers/broker.ts";
import {
  consumerPerformance,
  consumerPerformanceArguments,
} from "../../peers/consumer-performance.ts";
import { kafkaClassPath } from "../../peers/kafka-jars.ts";
import { startVarve, varveArguments } from "../../peers/varve.ts";
import { DURABLE, fastestKafka, WarmBrokers } from "../produce/brokers.ts";
import type { Subject } from "../produce/round.ts";
import { QUICK } from "../produce/workload.ts";
import {
  fill,
  type History,
  measureCached,
  measureCold,
  messagesOf,
  type SenderSizes,
  replayInSteps,
  SENDS_PER_SECOND,
  topicOf,
} from "./round.ts";

/** Few, so that the warm-up's fetches are many enough for the compilers. */
const WARM_UP_MESSAGES_PER_BATCH = 64;

interface Sizes extends SenderSizes {
  readonly bytes: number;
  /** A smaller topic, which is replayed `warmUpReplays` times to warm a broker. */
  readonly warmUpBytes: number;
  readonly warmUpReplays: number;
}

const SIZES: Record<"full" | "quick", Sizes> = {
  full: {
    bytes: 4 * GB,
    warmUpBytes: 512 * MIB,
    warmUpReplays: 8,
    warmUpMessages: 5000,
    undisturbedMs: 4000,
  },
  quick: {
    bytes: 600 * MB,
    warmUpBytes: 32 * MIB,
    warmUpReplays: 1,
    warmUpMessages: 500,
    undisturbedMs: 1000,
  },
};

type Measure =
  | `${"cached" | "cold"} ${"MB/s" | "CPU s/GB"}`
  | "ConsumerPerformance MB/s"
  | "p99 ms"
  | "undisturbed p99 ms";

/** B6: replaying a topic, from the page cache and from the disk. */
export const replaySuite: Suite = {
  rows: ["B6"],
  programs: ["java", "mvn"],
  diskBytes: 12 * GIB,
  async measure(session) {
    await kafkaClassPath();
    const sizes = SIZES[session.quick ? "quick" : "full"];
    await using resources = new Resources();
    const brokers = new WarmBrokers(session, resources, QUICK);
    const warm = async (broker: RunningBroker, history: History): Promise<void> => {
      for (let pass = 0; pass < sizes.warmUpReplays; pass++) await replayInSteps(broker, history);
    };

    const best = await fastestKafka(await brokers.kafkas(), {}, async ({ broker }) => {
      const trial = await fill(broker, "warm-up", sizes.warmUpBytes, WARM_UP_MESSAGES_PER_BATCH);
      await warm(broker, trial);
      return (await measureCached(session, broker, trial))["cached MB/s"];
    });
    const theirs = await fill(best.broker, "history", sizes.bytes);
    await evictDirectory(best.broker.directory);
    const kafka = new Contender("Kafka", () =>
      round(session, { broker: best.broker, topicConfig: DURABLE }, theirs, sizes),
    );

    const first = await brokers.varve();
    const warmUp = await fill(first, "warm-up", sizes.warmUpBytes, WARM_UP_MESSAGES_PER_BATCH);
    const ours = await fill(first, "history", sizes.bytes);
    // After `kill -9` the next start would replay the tail, and so map it.
    first.child.signal("SIGTERM");
    await first.child.ended;
    // Pages that a process has mapped cannot be dropped from the cache, so each round has a new one.
    const varve = new Contender("Varve", async () => {
      await using broker = await startVarve(first.directory);
      await warm(broker, warmUp);
      return await round(session, { broker, topicConfig: {} }, ours, sizes);
    });
    await alternate([varve, kafka], session.rounds);

    const comparisons = [
      varve.against(kafka, "cached MB/s", "Replay, cached, MB/s", atLeast(1)),
      varve.against(kafka, "cold MB/s", "Replay, cold, MB/s", atLeast(1)),
      disturbance(varve, atMost(2)),
      varve.against(kafka, "p99 ms", "Produce during the cold replay, p99, ms"),
      varve.against(kafka, "undisturbed p99 ms", "Produce, undisturbed, p99, ms"),
      varve.against(kafka, "cached CPU s/GB", "Broker CPU, cached, s per GB"),
      varve.against(kafka, "cold CPU s/GB", "Broker CPU, cold, s per GB"),
      varve.against(kafka, "ConsumerPerformance MB/s", "Kafka's ConsumerPerformance, cached, MB/s"),
    ];
    const setup = [
      `${session.rounds} rounds over ${figure(ours.bytes / GB)} GB, after a warm-up of ${sizes.warmUpReplays} replays of ${sizes.warmUpBytes / MIB} MiB. The sender makes ${SENDS_PER_SECOND} sends a second, after a warm-up of ${count(sizes.warmUpMessages)}.`,
      `Varve: \`varve ${varveArguments("DIR").join(" ")}\`.`,
      ...best.setup,
      `\`ConsumerPerformance ${consumerPerformanceArguments(messagesOf(ours)).join(" ")}\`.`,
    ];
    return [{ row: "B6", comparisons, setup }];
  },
};

async function round(
  session: Session,
  subject: Subject,
  history: History,
  sizes: Sizes,
): Promise<Sample<Measure>> {
  const { broker } = subject;
  const cold = await measureCold(session, subject, history, sizes);
  const cached = await measureCached(session, broker, history);
  const toolRate = await session.undisturbed(0, () =>
    consumerPerformance(topicOf(broker, history), messagesOf(history)),
  );
  return { ...cold, ...cached, "ConsumerPerformance MB/s": toolRate / MB };
}

function disturbance(varve: Contender<Measure>, target: Target): Comparison {
  return compare({
    measure: "Produce during the cold replay, p99, ms",
    peer: "Varve, undisturbed",
    ours: varve.samples("p99 ms"),
    theirs: varve.samples("undisturbed p99 ms"),
    target,
  });
}
