import { alternate, Contender } from "../../harness/rounds.ts";
import type { Suite } from "../../harness/session.ts";
import { atLeast, atMost } from "../../harness/statistics.ts";
import { count, GIB } from "../../harness/units.ts";
import { describeJavaClients } from "../../peers/java.ts";
import { assignments } from "../../peers/kafka.ts";
import {
  ROCKETMQ_JAVA_OPTIONS,
  ROCKETMQ_SETTINGS,
  ROCKETMQ_VERSION,
  rocketMqClassPath,
} from "../../peers/rocketmq.ts";
import { varveArguments } from "../../peers/varve.ts";
import { describeBullMq, installBullMq } from "./bullmq.ts";
import { CONCURRENCY, IN_FLIGHT, type SchedulerName } from "./schedulers.ts";
import { type Measure, type Outcome, type Plan, TimerRounds } from "./timer-rounds.ts";

const FULL: Plan = {
  timers: 1_000_000,
  windowMs: 60_000,
  warmUpTimers: { Varve: 100_000, RocketMQ: 100_000, BullMQ: 10_000 },
  scheduleMsMax: { ours: 60_000, theirs: 25_000 },
  behindMsMax: 10_000,
};
const QUICK: Plan = {
  timers: 5000,
  windowMs: 2000,
  warmUpTimers: { Varve: 500, RocketMQ: 500, BullMQ: 500 },
  scheduleMsMax: { ours: 2000, theirs: 2000 },
  behindMsMax: 2000,
};

/** B8: how fast timers are scheduled, and how late they come. */
export const timersSuite: Suite = {
  rows: ["B8"],
  programs: ["npm", "redis-server", "java", "javac", "mvn", "ip", "unshare", "nsenter"],
  diskBytes: 6 * GIB,
  async measure(session) {
    const plan = session.quick ? QUICK : FULL;
    await installBullMq();
    await rocketMqClassPath();
    const enter = (name: SchedulerName, title: string): [Contender<Measure>, TimerRounds] => {
      const rounds = new TimerRounds(name, session, plan);
      return [new Contender(title, () => rounds.round()), rounds];
    };
    const [varve, ourRounds] = enter("Varve", "Varve");
    const peers = [
      enter("RocketMQ", "RocketMQ, durable"),
      enter("BullMQ", "BullMQ, durable Redis"),
    ];
    await alternate([varve, ...peers.map(([peer]) => peer)], session.rounds);

    const comparisons = peers.flatMap(([peer, { outcomes }]) => {
      const bound = outcomes.some(({ missing }) => missing > 0) ? " (theirs is at least this)" : "";
      return [
        varve.against(peer, "rate", "Timers scheduled a second", atLeast(2)),
        varve.against(peer, "p99", `Lateness, p99, ms${bound}`, atMost(0.1)),
      ];
    });
    const setup = [
      `${session.rounds} rounds of ${count(plan.timers)} timers due over ${plan.windowMs / 1000} s, each on a new broker. ${count(IN_FLIGHT)} sends in flight; ${CONCURRENCY} handlers at once in Node. A peer gets ${plan.scheduleMsMax.theirs / 1000} s to schedule, and may fall ${plan.behindMsMax / 1000} s behind.`,
      ...[ourRounds, ...peers.map(([, rounds]) => rounds)].map((rounds) =>
        describeRounds(rounds, plan),
      ),
      `Varve: \`varve ${varveArguments("DIR").join(" ")}\`, and the SDK's defaults.`,
      `RocketMQ ${ROCKETMQ_VERSION}: \`${ROCKETMQ_JAVA_OPTIONS.join(" ")}\`, with \`${assignments(ROCKETMQ_SETTINGS).join(" ")}\`.`,
      await describeJavaClients(),
      await describeBullMq(),
    ];
    return [{ row: "B8", comparisons, setup }];
  },
};

function describeRounds({ name, outcomes }: TimerRounds, plan: Plan): string {
  const each = (field: keyof Outcome): string =>
    outcomes.map((outcome) => count(outcome[field])).join(" / ");
  return `${name}'s rounds, after a warm-up of ${count(plan.warmUpTimers[name])}: ${each("scheduled")} scheduled; ${each("early")} early; ${each("missing")} still to come at the end.`;
}
