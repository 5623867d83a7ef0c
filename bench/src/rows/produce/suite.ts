import { Resources } from "../../harness/resources.ts";
import { alternate, Contender } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atLeast, atMost, type Comparison, type Target } from "../../harness/statistics.ts";
import { count, figure, GIB, MIB } from "../../harness/units.ts";
import type { TopicConfig } from "../../load/topic.ts";
import { fioArguments, fioRound } from "../../peers/fio.ts";
import { kafkaClassPath } from "../../peers/kafka-jars.ts";
import { producerPerformanceArguments } from "../../peers/producer-performance.ts";
import { varveArguments } from "../../peers/varve.ts";
import { DURABLE, fastestKafka, WarmBrokers } from "./brokers.ts";
import { measureGenerator, measureTool, type Subject } from "./round.ts";
import { FULL, QUICK, type Workload } from "./workload.ts";

/** Syncs this large cost next to nothing, so this is about the most that the disk takes. */
const DISK_ENGINE = { engine: "psync", direct: true };
const DISK_WRITE_BYTES = 16 * MIB;

interface Row {
  readonly row: string;
  readonly peer: string;
  readonly topicConfig: TopicConfig;
  readonly rate: Target;
  readonly cpu?: Target;
}

const ROWS: readonly Row[] = [
  { row: "B1", peer: "Kafka, durable", topicConfig: DURABLE, rate: atLeast(2) },
  { row: "B2", peer: "Kafka, not syncing", topicConfig: {}, rate: atLeast(1), cpu: atMost(1) },
];

type Side = "varve" | "unindexed" | "kafka" | "disk";
type Measure = "MB/s" | "CPU s/GB" | "ProducerPerformance MB/s";

/** B1 and B2: batched produce. Varve is durable in both, so they share its rounds. */
export const produceSuite: Suite = {
  rows: ROWS.map(({ row }) => row),
  programs: ["java", "mvn", "fio"],
  diskBytes: 21 * GIB,
  async measure(session, chosen) {
    await kafkaClassPath();
    const workload = session.quick ? QUICK : FULL;
    await using resources = new Resources();
    const brokers = new WarmBrokers(session, resources, workload);
    const ours = { broker: await brokers.varve(), topicConfig: {} };
    const varve = contender(session, "Varve", ours, workload);
    const unindexed = new Contender<Measure>("Varve, `index.keys=false`", () =>
      measureGenerator(session, { ...ours, topicConfig: { "index.keys": "false" } }, workload),
    );
    const kafkas = await brokers.kafkas();
    // Half a round, which also warms the code that the row needs.
    const half = { ...workload, bytes: workload.bytes / 2 };
    const peers = [];
    for (const row of ROWS.filter(({ row }) => chosen.includes(row))) {
      const { peer, topicConfig } = row;
      const best = await fastestKafka(kafkas, topicConfig, async ({ broker }) => {
        return (await measureGenerator(session, { broker, topicConfig }, half))["MB/s"];
      });
      const theirs = { broker: best.broker, topicConfig };
      peers.push({ row, best, kafka: contender(session, peer, theirs, workload) });
    }
    const writes = { sizeBytes: DISK_WRITE_BYTES, count: workload.bytes / 2 / DISK_WRITE_BYTES };
    const disk = new Contender<Measure>("The disk, by fio", () =>
      fioRound(session, DISK_ENGINE, writes, "fresh"),
    );
    await alternate([varve, ...peers.map(({ kafka }) => kafka), unindexed, disk], session.rounds);

    return peers.map(({ row, best, kafka }) => {
      return {
        row: row.row,
        comparisons: comparisons(row, { varve, unindexed, kafka, disk }),
        setup: [
          `${session.rounds} rounds of ${figure(workload.bytes / GIB)} GiB, after a warm-up of ${count(workload.warmUpRequests)} small requests and ${workload.warmUpBytes / MIB} MiB.`,
          `Varve: \`varve ${varveArguments("DIR").join(" ")}\`.`,
          ...best.setup,
          `\`ProducerPerformance --payload-file FILE ${producerPerformanceArguments(workload.toolMessages).join(" ")}\`.`,
          `The disk: \`fio ${fioArguments(DISK_ENGINE, writes).join(" ")}\`.`,
        ],
      };
    });
  },
};

function contender(
  session: Session,
  name: string,
  subject: Subject,
  workload: Workload,
): Contender<Measure> {
  return new Contender(name, async () => ({
    ...(await measureGenerator(session, subject, workload)),
    ...(await measureTool(session, subject, workload)),
  }));
}

function comparisons(
  { rate, cpu }: Row,
  { varve, unindexed, kafka, disk }: Record<Side, Contender<Measure>>,
): Comparison[] {
  return [
    varve.against(kafka, "MB/s", "Batched produce, every key indexed, MB/s", rate),
    varve.against(disk, "MB/s", "Batched produce, every key indexed, MB/s"),
    unindexed.against(kafka, "MB/s", "Batched produce, no key index, MB/s"),
    varve.against(kafka, "CPU s/GB", "Broker CPU, every key indexed, s per GB", cpu),
    unindexed.against(kafka, "CPU s/GB", "Broker CPU, no key index, s per GB"),
    varve.against(kafka, "ProducerPerformance MB/s", "Kafka's ProducerPerformance, MB/s"),
  ];
}
