import { Resources } from "../../harness/resources.ts";
import { alternate, Contender } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atLeast, fastestFirst } from "../../harness/statistics.ts";
import { count, figure, GIB } from "../../harness/units.ts";
import { Worker } from "../../harness/worker.ts";
import { describeJavaClients } from "../../peers/java.ts";
import { natsServer } from "../../peers/nats.ts";
import { startVarve, varveArguments } from "../../peers/varve.ts";
import { type Peer, PEERS, type System } from "./peers.ts";
import { lasting, type Measure, measureRound, warmUp } from "./rounds.ts";
import { generatorSenders, sdkSenders, SENDERS } from "./senders.ts";
import type { SdkMethods } from "./worker.ts";

/** Varve's `messages` fill two segments. Everyone else's rounds are sized by time. */
const FULL = { messages: 480_000, warmUpShare: 1, trialSeconds: 1.5, roundSeconds: 4 };
const QUICK = { messages: 32_000, warmUpShare: 0.05, trialSeconds: 0.2, roundSeconds: 0.5 };
const VARVE_WARM_UP_SECONDS = 6;
const WORKER = new URL("./worker.js", import.meta.url);

type Sizes = typeof FULL;

/** B4: one durable message a request, from senders that each wait. */
export const singlesSuite: Suite = {
  rows: ["B4"],
  programs: ["java", "javac", "mvn", "go", "redis-server", "ip", "unshare", "nsenter"],
  diskBytes: 10 * GIB,
  async measure(session) {
    await natsServer();
    const sizes = session.quick ? QUICK : FULL;
    await using resources = new Resources();
    const { generator, sdk } = await enterVarve(session, resources, sizes);
    const peers = [];
    for (const peer of PEERS) peers.push(await enter(peer, session, resources, sizes));
    await alternate([generator, sdk, ...peers.map(({ contender }) => contender)], session.rounds);

    const comparisons = peers.flatMap(({ contender, ratio }) => [
      generator.against(
        contender,
        "messages a second",
        "Single sends, messages a second",
        atLeast(ratio),
      ),
      sdk.against(contender, "messages a second", "Single sends by the SDK, messages a second"),
      generator.against(contender, "broker µs", "Broker CPU, µs a message"),
      generator.against(contender, "client µs", "Client CPU, µs a message"),
    ]);
    const setup = [
      `${session.rounds} rounds: ${count(sizes.messages)} messages from the generator, and about ${sizes.roundSeconds} s from every other client.`,
      `Varve: \`varve ${varveArguments("DIR").join(" ")}\`, and the SDK's defaults.`,
      ...peers.map(({ description }) => description),
      await describeJavaClients(),
    ];
    return [{ row: "B4", comparisons, setup }];
  },
};

async function enterVarve(
  session: Session,
  resources: Resources,
  sizes: Sizes,
): Promise<Record<"generator" | "sdk", Contender<Measure>>> {
  const varve = resources.use(await startVarve(resources.use(session.scratch()).path));
  const worker = resources.use(new Worker<SdkMethods>("Varve's client", WORKER));
  const broker = { broker: varve.child, caughtUp: () => varve.caughtUp() };
  const generator = { ...broker, senders: generatorSenders(varve) };
  const sdk = { ...broker, senders: sdkSenders(varve, worker) };
  const seconds = VARVE_WARM_UP_SECONDS * sizes.warmUpShare;
  await warmUp(generator, SENDERS, seconds);
  const sdkMessages = lasting(sizes.roundSeconds, await warmUp(sdk, SENDERS, seconds));
  return {
    generator: new Contender("Varve", () =>
      measureRound(session, generator, SENDERS, sizes.messages),
    ),
    sdk: new Contender("Varve, by its SDK", () => measureRound(session, sdk, SENDERS, sdkMessages)),
  };
}

interface Tuning {
  readonly name: string;
  readonly system: System;
  readonly queues: number;
  readonly rate: number;
}

/** Warms the peer, and enters the fastest of its tunings. */
async function enter(
  peer: Peer,
  session: Session,
  resources: Resources,
  sizes: Sizes,
): Promise<{ contender: Contender<Measure>; ratio: number; description: string }> {
  const tried: Tuning[] = [];
  const tuningsMax = session.quick ? 1 : undefined;
  const queueCounts = peer.queueCounts.slice(0, tuningsMax);
  for (const start of peer.starts.slice(0, tuningsMax)) {
    const system = await start(resources.use(session.scratch()).path, resources);
    let rate = await warmUp(system, queueCounts[0] ?? 1, peer.warmUpSeconds * sizes.warmUpShare);
    for (const queues of queueCounts) {
      const label = queues === 1 ? "one queue" : `${queues} queues`;
      const name = system.variant ? `${system.variant}, ${label}` : label;
      const messages = lasting(sizes.trialSeconds, rate);
      rate = (await measureRound(session, system, queues, messages))["messages a second"];
      console.error(`  Trial of ${peer.name}, ${name}: messages a second ${figure(rate)}`);
      tried.push({ name, system, queues, rate });
    }
    if (system.restless) system.broker.signal("SIGSTOP");
  }

  const tunings = fastestFirst(tried, ({ rate }) => [rate]);
  const [{ system, queues, rate }] = tunings;
  for (const other of tunings) if (other.system !== system) await other.system.broker.kill();
  const round = (): ReturnType<typeof measureRound> =>
    measureRound(session, system, queues, lasting(sizes.roundSeconds, rate));
  const trials = tunings.map((tuning) => `${tuning.name}: ${figure(tuning.rate)}`).join("; ");
  return {
    contender: new Contender(peer.name, () =>
      system.restless ? system.broker.resumedFor(round) : round(),
    ),
    ratio: peer.ratio,
    description: `${await peer.describe()} On trial, in messages a second: ${trials}.`,
  };
}
