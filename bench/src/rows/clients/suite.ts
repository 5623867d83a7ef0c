import { wrongData } from "../../harness/errors.ts";
import { Resources } from "../../harness/resources.ts";
import { alternate, Contender, type Sample } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atLeast, fastestFirst } from "../../harness/statistics.ts";
import { count, figure, GIB, KIB, MIB } from "../../harness/units.ts";
import { Worker } from "../../harness/worker.ts";
import { Connection } from "../../load/connection.ts";
import { createTopic, deleteTopic, fetchFrom } from "../../load/topic.ts";
import type { RunningBroker } from "../../peers/broker.ts";
import { installNode, installPackage } from "../../peers/npm.ts";
import { startVarve, varveArguments } from "../../peers/varve.ts";
import type { Tuning } from "./client.ts";
import { KAFKAJS } from "./kafkajs.ts";
import { PLATFORMATIC } from "./platformatic.ts";
import { VALUE_BYTES } from "./values.ts";
import type { LibraryMethods, LibraryName } from "./worker.ts";

const WORKER = new URL("./worker.js", import.meta.url);
/** @platformatic/kafka needs a newer Node than Varve does, so all three clients get this one. */
const NODE_VERSION = "24.23.0";

const FULL = { round: 2_500_000, trial: 400_000 };
const QUICK = { round: 100_000, trial: 20_000 };

const TUNINGS: readonly [Tuning, ...Tuning[]] = [
  { messagesPerCall: 250, callsAtOnce: 4, fetchBytes: 128 * KIB },
  { messagesPerCall: 1000, callsAtOnce: 4, fetchBytes: 512 * KIB },
  { messagesPerCall: 2000, callsAtOnce: 2, fetchBytes: MIB },
  { messagesPerCall: 8000, callsAtOnce: 2, fetchBytes: 4 * MIB },
];

const TITLES = { produce: "Producing", read: "Reading" };
const MEASURES = ["produce", "read"] as const;

type Measure = (typeof MEASURES)[number];

/** Produces so many messages to a new topic, and reads them back. */
type Pass = (messages: number, tuning: Tuning) => Promise<Sample<Measure>>;

/** B17: the SDK against the other Node clients, all with one Varve. */
export const clientsSuite: Suite = {
  rows: ["B17"],
  programs: ["npm"],
  diskBytes: 6 * GIB,
  async measure(session) {
    const plan = session.quick ? QUICK : FULL;
    const node = await installNode(NODE_VERSION);
    await installPackage(...KAFKAJS);
    await installPackage(...PLATFORMATIC);
    await using resources = new Resources();
    const broker = resources.use(await startVarve(resources.use(session.scratch()).path));
    const warmed = async (name: LibraryName): Promise<Pass> => {
      const client = resources.use(new Worker<LibraryMethods>(name, WORKER, undefined, node));
      await client.call("open", name, broker.port);
      const pass = passOf(client, broker, session);
      await pass(plan.trial, TUNINGS[0]);
      return pass;
    };

    const ourPass = await warmed("Varve");
    const varve = new Contender<Measure>("Varve", () => ourPass(plan.round, TUNINGS[0]));
    const peers: Contender<Measure>[] = [];
    const trials: string[] = [];
    for (const name of ["KafkaJS", "@platformatic/kafka"] as const) {
      const pass = await warmed(name);
      const tried = new Map<Tuning, Sample<Measure>>();
      for (const tuning of TUNINGS) tried.set(tuning, await pass(plan.trial, tuning));
      peers.push(new Contender(name, () => atItsBest(pass, plan.round, tried)));
      trials.push(describeTrials(name, tried));
    }
    await alternate([varve, ...peers], session.rounds);

    const comparisons = MEASURES.flatMap((measure) => {
      const title = `${TITLES[measure]} ${VALUE_BYTES}-byte messages, messages a second`;
      return fastestFirst(peers, (peer) => peer.samples(measure)).map((peer, place) =>
        varve.against(peer, measure, title, place === 0 ? atLeast(2) : undefined),
      );
    });
    const setup = [
      `${session.rounds} rounds of ${count(plan.round)} messages, after a warm-up of ${count(plan.trial)}. The clients run on Node ${NODE_VERSION}: ${KAFKAJS.join(" ")}, ${PLATFORMATIC.join(" ")}, and the SDK with its defaults.`,
      `Varve: \`varve ${varveArguments("DIR").join(" ")}\`.`,
      `Tunings, as messages in a call × calls at once, and the size of a fetch: ${TUNINGS.map(describeTuning).join("; ")}.`,
      ...trials,
    ];
    return [{ row: "B17", comparisons, setup }];
  },
};

let topics = 0;

function passOf(client: Worker<LibraryMethods>, broker: RunningBroker, session: Session): Pass {
  return async (messages, tuning) => {
    const { name } = await createTopic(broker.port, `small-${++topics}`, 1);
    await session.settle();
    const produce = await client.call("produce", name, messages, tuning);
    await broker.caughtUp();
    using connection = await Connection.open(broker.port);
    const { end: stored } = await fetchFrom(connection, name, 0, messages);
    if (stored !== messages) throw wrongData(`${client.name} stored ${stored} of ${messages}`);
    await session.settle();
    const read = await client.call("read", name, messages, tuning);
    await deleteTopic(broker.port, name);
    return { produce, read };
  };
}

/** Each measure with the tuning that did best at it, which takes two passes if they differ. */
async function atItsBest(
  pass: Pass,
  messages: number,
  tried: ReadonlyMap<Tuning, Sample<Measure>>,
): Promise<Sample<Measure>> {
  const bestAt = (measure: Measure): Tuning =>
    fastestFirst(tried, ([, sample]) => [sample[measure]])[0][0];
  const first = await pass(messages, bestAt("produce"));
  if (bestAt("read") === bestAt("produce")) return first;
  return { produce: first.produce, read: (await pass(messages, bestAt("read"))).read };
}

function describeTuning({ messagesPerCall, callsAtOnce, fetchBytes }: Tuning): string {
  return `${count(messagesPerCall)} × ${callsAtOnce}, ${count(fetchBytes / KIB)} KiB`;
}

function describeTrials(name: string, tried: ReadonlyMap<Tuning, Sample<Measure>>): string {
  const each = (measure: Measure): string =>
    [...tried.values()].map((sample) => figure(sample[measure])).join(" / ");
  return `${name} on trial with each, in messages a second: producing ${each("produce")}; reading ${each("read")}.`;
}
