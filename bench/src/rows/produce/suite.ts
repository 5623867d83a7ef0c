import { Resources } from "../../harness/resources.ts";
import { alternate, Contender } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import {
  atLeast,
  atMost,
  type Comparison,
  fastestFirst,
  type Target,
} from "../../harness/statistics.ts";
import { count, figure, GIB, MIB } from "../../harness/units.ts";
import type { TopicConfig } from "../../load/topic.ts";
import type { RunningBroker } from "../../peers/broker.ts";
import { fioArguments, fioRound } from "../../peers/fio.ts";
import { KAFKA_VERSION, kafkaClassPath } from "../../peers/kafka-jars.ts";
import {
  assignments,
  javaVersion,
  KAFKA_TUNINGS,
  type KafkaConfig,
  startKafka,
} from "../../peers/kafka.ts";
import { producerPerformanceArguments } from "../../peers/producer-performance.ts";
import { startVarve, varveArguments } from "../../peers/varve.ts";
import { measureGenerator, measureTool, type Subject, warmUp } from "./round.ts";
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
  { row: "B1", peer: "Kafka, durable", topicConfig: { "flush.messages": "1" }, rate: atLeast(2) },
  { row: "B2", peer: "Kafka, not syncing", topicConfig: {}, rate: atLeast(1), cpu: atMost(1) },
];

interface Kafka {
  readonly config: KafkaConfig;
  readonly broker: RunningBroker;
}

interface Trial extends Kafka {
  /** In MB/s. */
  readonly rate: number;
}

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
    const warmed = async (
      start: (directory: string) => Promise<RunningBroker>,
    ): Promise<RunningBroker> => {
      const broker = resources.use(await start(resources.use(session.scratch()).path));
      await warmUp({ broker, topicConfig: {} }, workload);
      return broker;
    };

    const ours = { broker: await warmed(startVarve), topicConfig: {} };
    const varve = contender(session, "Varve", ours, workload);
    const unindexed = new Contender<Measure>("Varve, `index.keys=false`", () =>
      measureGenerator(session, { ...ours, topicConfig: { "index.keys": "false" } }, workload),
    );
    const kafkas: Kafka[] = [];
    for (const config of KAFKA_TUNINGS.slice(0, session.quick ? 1 : undefined)) {
      kafkas.push({ config, broker: await warmed((directory) => startKafka(directory, config)) });
    }
    const peers = [];
    for (const row of ROWS.filter(({ row }) => chosen.includes(row))) {
      const ranked = await tryTunings(session, row, kafkas, workload);
      const theirs = { broker: ranked[0].broker, topicConfig: row.topicConfig };
      peers.push({ row, ranked, kafka: contender(session, row.peer, theirs, workload) });
    }
    const writes = { sizeBytes: DISK_WRITE_BYTES, count: workload.bytes / 2 / DISK_WRITE_BYTES };
    const disk = new Contender<Measure>("The disk, by fio", () =>
      fioRound(session, DISK_ENGINE, writes, "fresh"),
    );
    await alternate([varve, ...peers.map(({ kafka }) => kafka), unindexed, disk], session.rounds);

    const java = await javaVersion();
    return peers.map(({ row, ranked, kafka }) => {
      const { javaOptions, properties } = ranked[0].config;
      const trials = ranked.map(({ config, rate }) => `${config.name}: ${figure(rate)}`);
      return {
        row: row.row,
        comparisons: comparisons(row, { varve, unindexed, kafka, disk }),
        setup: [
          `${session.rounds} rounds of ${figure(workload.bytes / GIB)} GiB, after a warm-up of ${count(workload.warmUpRequests)} small requests and ${workload.warmUpBytes / MIB} MiB.`,
          `Varve: \`varve ${varveArguments("DIR").join(" ")}\`.`,
          `Kafka ${KAFKA_VERSION} on Java ${java}: \`${javaOptions.join(" ")}\`, with \`${assignments({ ...properties, ...row.topicConfig }).join(" ")}\`.`,
          `Kafka's tunings on trial, in MB/s: ${trials.join("; ")}.`,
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

/** Gives each tuning half a round, which also warms the code that this row needs. */
async function tryTunings(
  session: Session,
  row: Row,
  kafkas: readonly Kafka[],
  workload: Workload,
): Promise<[Trial, ...Trial[]]> {
  const half = { ...workload, bytes: workload.bytes / 2 };
  const trials = [];
  for (const { config, broker } of kafkas) {
    const subject = { broker, topicConfig: row.topicConfig };
    const { "MB/s": rate } = await measureGenerator(session, subject, half);
    console.error(`  Trial of ${row.peer}, ${config.name}: MB/s ${figure(rate)}`);
    trials.push({ config, broker, rate });
  }
  return fastestFirst(trials, ({ rate }) => [rate]);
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
