import { setTimeout as sleep } from "node:timers/promises";
import { Resources } from "../../harness/resources.ts";
import { alternate, Contender } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atMost, type Comparison } from "../../harness/statistics.ts";
import { figure, GB, GIB, MB, MIB } from "../../harness/units.ts";
import { KAFKA_VERSION } from "../../peers/kafka-jars.ts";
import { assignments, javaVersion, type KafkaConfig } from "../../peers/kafka.ts";
import { varveArguments } from "../../peers/varve.ts";
import { FULL as LOAD } from "../produce/workload.ts";
import { History } from "./history.ts";
import {
  kafka,
  STOCK_KAFKA,
  type System,
  TUNED_KAFKA,
  VARVE,
  withClassArchive,
} from "./systems.ts";

const TARGET = atMost(0.2);
/** More than either runtime touches while it starts. */
const START_MEMORY_BYTES = 500 * MB;
/**
 * The tuned Kafka's 16 segments hold this much, and Varve takes four checkpoints in it. The rounds'
 * last bursts differ by even steps of it, so that no kill is always early in either cycle.
 */
const CYCLE_BYTES = 256 * MIB;

const SIZES = {
  full: { rounds: 5, idleRounds: 3, idleMs: 15_000, storedBytes: 10 * GB },
  quick: { rounds: 1, idleRounds: 1, idleMs: 1000, storedBytes: 100 * MB },
};
type Sizes = (typeof SIZES)["full"];

interface Systems {
  readonly tuned: System;
  readonly stock: System;
}

/** B9: a first start, memory at rest, and a restart after `kill -9`. */
export const startSuite: Suite = {
  rows: ["B9"],
  programs: ["java", "mvn"],
  diskBytes: 26 * GIB,
  async measure(session) {
    const sizes = SIZES[session.quick ? "quick" : "full"];
    await using archive = session.scratch();
    const tuned = await withClassArchive(TUNED_KAFKA, archive.path);
    const systems = { tuned: kafka(tuned), stock: kafka(STOCK_KAFKA) };
    const comparisons = [
      ...(await starts(session, systems, sizes)),
      ...(await idling(session, systems, sizes)),
      ...(await restarts(session, systems.tuned, sizes)),
    ];
    const described = ({ name, javaOptions, properties }: KafkaConfig): string =>
      `${name}: \`${javaOptions.join(" ").replace(archive.path, "DIR")}\`, with \`${assignments(properties).join(" ")}\`.`;
    const bursts = burstsOf(sizes).map((bytes) => figure(bytes / MIB));
    const setup = [
      `${sizes.rounds} starts, ${sizes.idleRounds} rests of ${sizes.idleMs / 1000} s, and ${sizes.rounds} restarts. These follow ${figure(sizes.storedBytes / GB)} GB, and each a further burst, of ${bursts.join(", ")} MiB.`,
      `Varve: \`varve ${varveArguments("DIR", "PORT").join(" ")}\`.`,
      `Kafka ${KAFKA_VERSION} on Java ${await javaVersion()}.`,
      described(tuned),
      described(STOCK_KAFKA),
    ];
    return [{ row: "B9", comparisons, setup }];
  },
};

async function starts(session: Session, systems: Systems, sizes: Sizes): Promise<Comparison[]> {
  const contender = (system: System): Contender<"start ms"> =>
    new Contender(system.name, () =>
      onNewBroker(session, system, async (history) => ({
        "start ms": await timedStart(session, history),
      })),
    );
  const [varve, tuned, stock] = [
    contender(VARVE),
    contender(systems.tuned),
    contender(systems.stock),
  ];
  await alternate([varve, tuned, stock], sizes.rounds);
  const title = "Start to first acknowledged send, ms";
  return [varve.against(tuned, "start ms", title, TARGET), varve.against(stock, "start ms", title)];
}

async function idling(session: Session, systems: Systems, sizes: Sizes): Promise<Comparison[]> {
  const contender = (system: System): Contender<"MB"> =>
    new Contender(system.name, () =>
      onNewBroker(session, system, async (history) => {
        await history.start();
        await sleep(sizes.idleMs);
        return { MB: history.privateBytes / MB };
      }),
    );
  const [varve, tuned, stock] = [
    contender(VARVE),
    contender(systems.tuned),
    contender(systems.stock),
  ];
  // Nothing is timed, so they can rest side by side.
  for (let round = 0; round < sizes.idleRounds; round++)
    await Promise.all([varve.round(), tuned.round(), stock.round()]);
  const title = "Idle private memory, MB";
  return [varve.against(tuned, "MB", title, TARGET), varve.against(stock, "MB", title)];
}

async function restarts(session: Session, peer: System, sizes: Sizes): Promise<Comparison[]> {
  await using resources = new Resources();
  const histories: History[] = [];
  const contender = async (system: System): Promise<Contender<"restart ms" | "MB">> => {
    const { path } = resources.use(session.scratch());
    const history = resources.use(new History(await system.install(path), LOAD.partitions));
    histories.push(history);
    await history.start();
    await history.append(LOAD, sizes.storedBytes);
    const bursts = burstsOf(sizes);
    return new Contender(system.name, async () => {
      await history.append(LOAD, bursts.shift() ?? 0);
      const loaded = history.privateBytes / MB;
      await history.kill();
      return { "restart ms": await timedStart(session, history), MB: loaded };
    });
  };
  const [varve, theirs] = [await contender(VARVE), await contender(peer)];
  await alternate([varve, theirs], sizes.rounds);
  await Promise.all(histories.map((history) => history.check()));
  const title = `Restart after \`kill -9\` with ${figure(sizes.storedBytes / GB)} GB, ms`;
  return [
    varve.against(theirs, "restart ms", title, TARGET),
    varve.against(theirs, "MB", "Private memory under load, MB"),
  ];
}

function burstsOf({ rounds }: Sizes): number[] {
  return Array.from({ length: rounds }, (_, round) => CYCLE_BYTES * (1 + (round + 0.5) / rounds));
}

async function onNewBroker<T>(
  session: Session,
  system: System,
  work: (history: History) => Promise<T>,
): Promise<T> {
  await using scratch = session.scratch();
  await using history = new History(await system.install(scratch.path), 1);
  const result = await work(history);
  await history.check();
  return result;
}

function timedStart(session: Session, history: History): Promise<number> {
  return session.undisturbed(START_MEMORY_BYTES, async () => {
    const start = performance.now();
    await history.start();
    return performance.now() - start;
  });
}
