import { Resources } from "../../harness/resources.ts";
import { alternate, Contender } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atMost, type Comparison } from "../../harness/statistics.ts";
import { count, figure, GB, GIB, KIB, MB } from "../../harness/units.ts";
import { VALUE_BYTES } from "../../load/batches.ts";
import { History, type Measure } from "./history.ts";
import { MESSAGES_PER_BATCH } from "./layer.ts";
import type { LayerName } from "./layers.ts";

const BATCH_BYTES = MESSAGES_PER_BATCH * VALUE_BYTES;
const GROWTH = 10;

/** Its rounds are short, so a full run takes more than the usual three. */
const FULL = { smallBytes: GB, fewTimers: 100_000, tailBatches: 6144, lookups: 400, rounds: 5 };
const QUICK = { smallBytes: 100 * MB, fewTimers: 5000, tailBatches: 1024, lookups: 100, rounds: 1 };

type Plan = typeof FULL;

const TITLES: readonly (readonly [Measure, string])[] = [
  ["append", "append, ms"],
  ["read cold", "random read, cold, µs"],
  ["read cached", "random read, cached, µs"],
  ["find cold", "find by key, cold, µs"],
  ["find cached", "find by key, cached, µs"],
  ["restart", "restart after `kill -9`, ms"],
  ["memory", "private memory, MB"],
];

const TIMER_TITLES: typeof TITLES = [
  ["append", "schedule, ms"],
  ["read cold", "get by id, cold, µs"],
  ["read cached", "get by id, cached, µs"],
  ...TITLES.slice(-2),
];

/** B12: whether ten times the history makes anything slower, or larger in memory. */
export const growthSuite: Suite = {
  rows: ["B12"],
  programs: [],
  diskBytes: 16 * GIB,
  async measure(session) {
    const plan = session.quick ? QUICK : FULL;
    const comparisons = [
      ...(await measureLayer(session, "Store", plan)),
      ...(await measureLayer(session, "Broker", plan)),
      ...(await measureLayer(session, "Timers", plan)),
    ];
    const setup = [
      `${plan.rounds} rounds with the defaults of \`openLog\` and \`openBroker\`. Each appends ${count(plan.tailBatches)} batches of ${BATCH_BYTES / KIB} KiB (${figure((plan.tailBatches * BATCH_BYTES) / MB)} MB) and makes ${plan.lookups} look-ups of each kind.`,
      `With timers, each round schedules ${count(plan.tailBatches)}.`,
    ];
    return [{ row: "B12", comparisons, setup }];
  },
};

async function measureLayer(session: Session, layer: LayerName, plan: Plan): Promise<Comparison[]> {
  await using resources = new Resources();
  const filled = async (times: number): Promise<Contender<Measure>> => {
    const { name, batches } = sizeOf(layer, plan, times);
    const history = new History(session, layer, resources.use(session.scratch()).path);
    // The rounds add to it: it has its stated size in the middle one.
    await history.fill(Math.round(batches - (plan.rounds * plan.tailBatches) / 2));
    return new Contender(name, () => history.round(plan));
  };
  const large = await filled(GROWTH);
  const small = await filled(1);
  await alternate([large, small], plan.rounds);
  const titles = layer === "Timers" ? TIMER_TITLES : TITLES;
  return titles
    .filter(([measure]) => large.samples(measure).length > 0)
    .map(([measure, title]) =>
      large.against(small, measure, `${large.name}: ${title}`, atMost(1.2)),
    );
}

function sizeOf(layer: LayerName, plan: Plan, times: number): { name: string; batches: number } {
  const [timers, bytes] = [times * plan.fewTimers, times * plan.smallBytes];
  return layer === "Timers"
    ? { name: `Broker with ${count(timers)} timers`, batches: timers }
    : { name: `${layer} with ${figure(bytes / GB)} GB`, batches: bytes / BATCH_BYTES };
}
