import { Resources } from "../../harness/resources.ts";
import { alternate, Contender } from "../../harness/rounds.ts";
import type { Suite } from "../../harness/session.ts";
import { atLeast } from "../../harness/statistics.ts";
import { count, figure, GIB, MIB } from "../../harness/units.ts";
import { kafkaClassPath } from "../../peers/kafka-jars.ts";
import { varveArguments } from "../../peers/varve.ts";
import { DURABLE, fastestKafka, WarmBrokers } from "./brokers.ts";
import { measureGenerator } from "./round.ts";
import { FULL, QUICK } from "./workload.ts";

/** A request holds one batch for a partition at most, so 16 is all that both topics allow. */
const SMALL_BATCHES = { messagesPerBatch: 16, batchesPerRequest: 16, warmUpRequests: 4000 };

const SIZES = {
  full: { few: { ...FULL, ...SMALL_BATCHES }, partitions: 2000, kafkaBytes: 512 * MIB },
  quick: {
    few: { ...QUICK, ...SMALL_BATCHES, warmUpRequests: 400 },
    partitions: 200,
    kafkaBytes: 64 * MIB,
  },
};

/** B3: small batches over many partitions. */
export const partitionsSuite: Suite = {
  rows: ["B3"],
  programs: ["java", "mvn"],
  diskBytes: 17 * GIB,
  async measure(session) {
    await kafkaClassPath();
    const { few, partitions, kafkaBytes } = SIZES[session.quick ? "quick" : "full"];
    const many = { ...few, partitions };
    await using resources = new Resources();
    const brokers = new WarmBrokers(session, resources, few);
    const ours = { broker: await brokers.varve(), topicConfig: {} };
    const best = await fastestKafka(await brokers.kafkas(), DURABLE, async ({ broker }) => {
      const half = { ...many, bytes: kafkaBytes / 2 };
      return (await measureGenerator(session, { broker, topicConfig: DURABLE }, half))["MB/s"];
    });
    const theirs = { broker: best.broker, topicConfig: DURABLE };

    const varve = new Contender("Varve", () => measureGenerator(session, ours, many));
    const narrow = new Contender(`Varve, ${few.partitions} partitions`, () =>
      measureGenerator(session, ours, few),
    );
    const kafka = new Contender("Kafka, durable", () =>
      measureGenerator(session, theirs, { ...many, bytes: kafkaBytes }),
    );
    await alternate([varve, kafka, narrow], session.rounds);

    const rate = `Produce to ${count(partitions)} partitions, MB/s`;
    const cpu = "Broker CPU, s per GB";
    const comparisons = [
      varve.against(kafka, "MB/s", rate, atLeast(5)),
      varve.against(narrow, "MB/s", rate, atLeast(0.8)),
      varve.against(kafka, "CPU s/GB", cpu),
      varve.against(narrow, "CPU s/GB", cpu),
    ];
    const setup = [
      `${session.rounds} rounds of ${figure(few.bytes / GIB)} GiB for Varve and ${kafkaBytes / MIB} MiB for Kafka, after a warm-up of ${count(few.warmUpRequests)} small requests and ${few.warmUpBytes / MIB} MiB.`,
      `Varve: \`varve ${varveArguments("DIR").join(" ")}\`.`,
      ...best.setup,
    ];
    return [{ row: "B3", comparisons, setup }];
  },
};
