import { chmod } from "node:fs/promises";
import { Administrator, DatabaseServer } from "@varve/sql/testing";
import { Child } from "../../harness/child.ts";
import { wrongData } from "../../harness/errors.ts";
import { cpuSeconds } from "../../harness/proc.ts";
import { Resources } from "../../harness/resources.ts";
import { alternate, Contender, type Sample } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atLeast, fastestFirst } from "../../harness/statistics.ts";
import { count, figure, GIB } from "../../harness/units.ts";
import {
  ACTIVEMQ_VERSION,
  activeMqStoresClassPath,
  JDBC_LIBRARIES,
} from "../../peers/activemq-jars.ts";
import { ACTIVEMQ_JAVA_OPTIONS, jdbcUrl, startActiveMq } from "../../peers/activemq.ts";
import { startJavaClient } from "../../peers/java.ts";
import { assignments, javaVersion } from "../../peers/kafka.ts";
import { startVarve, varveArguments, varveCommand } from "../../peers/varve.ts";
import { generatorSenders, javaSenders, SENDERS } from "../singles/senders.ts";

/** Messages. Each is a multiple of the senders. */
const FULL = { warmUp: 64_000, trial: 12_800, round: 64_000 };
const QUICK = { warmUp: 6400, trial: 1280, round: 6400 };
/** Room enough that no checkpoint falls into a round. Commits are synced, as by default. */
const POSTGRES = { shared_buffers: "1GB", max_wal_size: "4GB", max_connections: "200" };
const POOL_SIZES = [SENDERS, 16];
const QUEUE_COUNTS = [SENDERS, 1];

type Measure = "messages a second" | "CPU µs a message";
/** Sends so many messages, checks them, and resolves to what was measured. */
type Send = (messages: number) => Promise<Sample<Measure>>;

interface Tuning {
  readonly name: string;
  readonly send: Send;
  readonly rate: number;
}

/** B16: single durable sends into one PostgreSQL. */
export const databaseSuite: Suite = {
  rows: ["B16"],
  programs: ["java", "javac", "mvn"],
  diskBytes: 4 * GIB,
  async measure(session) {
    await activeMqStoresClassPath();
    const sizes = session.quick ? QUICK : FULL;
    await using resources = new Resources();
    const { path } = resources.use(session.scratch());
    // The server may run as another user.
    await chmod(path, 0o755);
    const database = resources.use(
      await DatabaseServer.start("postgres", { parent: path, settings: POSTGRES }),
    );
    const administrator = resources.use(await Administrator.connect(database.url));
    const site = { session, resources, directory: path, database, administrator };

    const ours = await varveOn(site);
    await ours(sizes.warmUp);
    const tunings = await tryActiveMq(site, sizes);
    const contender = (name: string, send: Send): Contender<Measure> =>
      new Contender(name, () => send(sizes.round));
    const varve = contender("Varve", ours);
    const activeMq = contender("ActiveMQ, JDBC store", tunings[0].send);
    await alternate([varve, activeMq], session.rounds);

    const [server] = await administrator.query("SHOW server_version");
    const title = "Single sends into PostgreSQL, messages a second";
    return [
      {
        row: "B16",
        comparisons: [
          varve.against(activeMq, "messages a second", title, atLeast(3)),
          varve.against(
            activeMq,
            "CPU µs a message",
            "CPU of the broker and the database, µs a message",
          ),
        ],
        setup: [
          `${session.rounds} rounds of ${count(sizes.round)} messages, after a warm-up of ${count(sizes.warmUp)}.`,
          `PostgreSQL ${String(server?.server_version)}, with \`${assignments(POSTGRES).join(" ")}\`.`,
          `Varve: \`varve ${varveArguments("DIR").join(" ")} --engine URL\`.`,
          `ActiveMQ ${ACTIVEMQ_VERSION} on Java ${await javaVersion()}: \`${ACTIVEMQ_JAVA_OPTIONS.join(" ")}\`, with \`${JDBC_LIBRARIES.join(" ")}\`.`,
          `ActiveMQ's tunings on trial, in messages a second: ${tunings.map(({ name, rate }) => `${name}: ${figure(rate)}`).join("; ")}.`,
        ],
      },
    ];
  },
};

interface Site {
  readonly session: Session;
  readonly resources: Resources;
  readonly directory: string;
  readonly database: DatabaseServer;
  readonly administrator: Administrator;
}

/** `send` resolves to its seconds. */
async function timed(
  { session, database, administrator }: Site,
  broker: Child,
  messages: number,
  send: () => Promise<number>,
): Promise<Sample<Measure>> {
  // Nobody pays for the pages that the one before left dirty.
  await administrator.query("CHECKPOINT");
  return session.undisturbed(0, async () => {
    const before = cpuOfEach([broker.pid, ...database.pids]);
    const seconds = await send();
    let cpu = 0;
    for (const [pid, spent] of cpuOfEach([broker.pid, ...database.pids]))
      cpu += spent - (before.get(pid) ?? 0);
    return { "messages a second": messages / seconds, "CPU µs a message": (1e6 * cpu) / messages };
  });
}

/** Without a worker of the database's that has just ended. */
function cpuOfEach(pids: readonly number[]): Map<number, number> {
  return new Map(
    pids.flatMap((pid): [number, number][] => {
      try {
        return [[pid, cpuSeconds(pid)]];
      } catch {
        return [];
      }
    }),
  );
}

async function varveOn(site: Site): Promise<Send> {
  const { resources, directory, database, administrator } = site;
  const child = new Child("Varve", process.execPath, [
    ...varveCommand(directory),
    "--engine",
    database.url,
  ]);
  const senders = generatorSenders(resources.use(await startVarve(directory, child)));
  return async (messages) => {
    const round = await senders.prepare(SENDERS, messages);
    const sample = await timed(site, child, messages, round.send);
    await round.check();
    for (const table of ["varve_messages", "varve_keys"]) {
      const query = `SELECT COUNT(*) FROM ${table} JOIN varve_topics USING (topic_id) WHERE name = $1`;
      const [row] = await administrator.query(query, round.name);
      if (row?.count !== messages)
        throw wrongData(`${table} has ${String(row?.count)} rows of ${messages}`);
    }
    return sample;
  };
}

/** A broker for each size of pool, in a database of its own, tried with each number of queues. */
async function tryActiveMq(site: Site, sizes: typeof FULL): Promise<[Tuning, ...Tuning[]]> {
  const { session, resources, directory, administrator } = site;
  const tunings: Tuning[] = [];
  for (const poolSize of POOL_SIZES.slice(0, session.quick ? 1 : undefined)) {
    const database = `activemq_${poolSize}`;
    await administrator.query(`CREATE DATABASE ${database}`);
    const url = jdbcUrl(new URL(database, site.database.url));
    const { port, child } = resources.use(
      await startActiveMq(directory, ["jdbc", url, `${poolSize}`]),
    );
    const client = await startJavaClient("ActiveMqSenders", [`${port}`, url], {
      classPath: await activeMqStoresClassPath(),
      directory,
    });
    const senders = javaSenders(resources.use(client));
    await (await senders.prepare(SENDERS, sizes.warmUp)).send();
    for (const queues of QUEUE_COUNTS) {
      const send: Send = async (messages) => {
        const round = await senders.prepare(queues, messages);
        const sample = await timed(site, child, messages, round.send);
        await round.check();
        return sample;
      };
      const name = `a pool of ${poolSize}, ${queues === 1 ? "one queue" : `${queues} queues`}`;
      const { "messages a second": rate } = await send(sizes.trial);
      console.error(`  Trial of ActiveMQ, ${name}: messages a second ${figure(rate)}`);
      tunings.push({ name, send, rate });
    }
  }
  return fastestFirst(tunings, ({ rate }) => [rate]);
}
