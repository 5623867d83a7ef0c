import { Resources } from "../../harness/resources.ts";
import { alternate, Contender, type Sample } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atMost, fastestFirst } from "../../harness/statistics.ts";
import { count, figure, GIB } from "../../harness/units.ts";
import { VALUE_BYTES } from "../../load/batches.ts";
import { requireAll } from "../../load/receipts.ts";
import { describeJavaClients } from "../../peers/java.ts";
import { kafka, rocketMq, type System, varve } from "./systems.ts";

/** Messages a second. */
const RATE = 10_000;
const FULL = { warmUpShare: 1, warmUpSteps: 4, trialSeconds: 2, roundSeconds: 15 };
const QUICK = { warmUpShare: 0.1, warmUpSteps: 1, trialSeconds: 0.5, roundSeconds: 2 };

type Measure = "p50 ms" | "p99 ms";

interface Entered {
  readonly contender: Contender<Measure>;
  readonly description: string;
}

let topics = 0;

/** B5: from send to receipt, at a fixed rate. */
export const latencySuite: Suite = {
  rows: ["B5"],
  programs: ["java", "javac", "mvn", "ip", "unshare", "nsenter"],
  diskBytes: 7 * GIB,
  async measure(session) {
    const sizes = session.quick ? QUICK : FULL;
    await using resources = new Resources();
    const start = async (system: typeof varve): Promise<Entered> =>
      enter(session, await system(resources.use(session.scratch()).path, resources), sizes);
    const ours = await start(varve);
    const peers = [await start(kafka), await start(rocketMq)];
    const all = [ours, ...peers];
    await alternate(
      all.map(({ contender }) => contender),
      session.rounds,
    );

    const comparisons = fastestFirst(
      peers.map(({ contender }) => contender),
      (peer) => peer.samples("p99 ms").map((ms) => 1 / ms),
    ).flatMap((peer, place) => [
      ours.contender.against(
        peer,
        "p99 ms",
        "Send to receipt, p99, ms",
        place === 0 ? atMost(0.5) : undefined,
      ),
      ours.contender.against(peer, "p50 ms", "Send to receipt, p50, ms"),
    ]);
    const setup = [
      `${session.rounds} rounds of ${sizes.roundSeconds} s at ${count(RATE)} messages a second.`,
      ...all.map(({ description }) => description),
      await describeJavaClients(),
    ];
    return [{ row: "B5", comparisons, setup }];
  },
};

/** Warms the system, and enters the tuning with the lowest p99. */
async function enter(session: Session, system: System, sizes: typeof FULL): Promise<Entered> {
  const tunings = Object.entries(system.tunings).slice(0, session.quick ? 1 : undefined);
  let best = tunings[0]?.[1] ?? "";
  let description = system.description;
  // In steps, since a new topic, connection or tuning makes the compilers start over in places.
  const stepSeconds = (system.warmUpSeconds * sizes.warmUpShare) / sizes.warmUpSteps;
  for (let step = 0; step < sizes.warmUpSteps; step++) {
    await system.prepare(`round${topics++}`, tunings[step % tunings.length]?.[1] ?? best);
    await system.run(Math.round(stepSeconds * RATE), RATE);
  }
  if (tunings.length > 1) {
    const tried = tunings.map(([name, tuning]) => ({ name, tuning, p99: Infinity }));
    // The better of two, so that one stall of the machine does not rule out a peer's best tuning.
    for (const each of [...tried, ...tried]) {
      const { "p99 ms": p99 } = await measureRound(
        session,
        system,
        each.tuning,
        sizes.trialSeconds,
      );
      console.error(`  Trial of ${system.name}, ${each.name}: p99 ms ${figure(p99)}`);
      each.p99 = Math.min(each.p99, p99);
    }
    const ranked = fastestFirst(tried, ({ p99 }) => [1 / p99]);
    best = ranked[0].tuning;
    description += ` On trial, p99 in ms: ${ranked.map(({ name, p99 }) => `${name}: ${figure(p99)}`).join("; ")}.`;
  }
  system.restless?.signal("SIGSTOP");
  const round = (): Promise<Sample<Measure>> =>
    measureRound(session, system, best, sizes.roundSeconds);
  return {
    contender: new Contender(system.name, () => system.restless?.resumedFor(round) ?? round()),
    description,
  };
}

async function measureRound(
  session: Session,
  system: System,
  tuning: string,
  seconds: number,
): Promise<Sample<Measure>> {
  const messages = Math.round(seconds * RATE);
  await system.prepare(`round${topics++}`, tuning);
  const paced = await session.undisturbed(session.quick ? 0 : messages * VALUE_BYTES, () =>
    system.run(messages, RATE),
  );
  requireAll(paced.acknowledged, messages, "were acknowledged");
  requireAll(paced.received, messages);
  return { "p50 ms": paced.p50Ms, "p99 ms": paced.p99Ms };
}
