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
const FULL = { smallBytes: GB, tailBatches: 6144, lookups: 400, rounds: 5 };
const QUICK = { smallBytes: 100 * MB, tailBatches: 1024, lookups: 100, rounds: 1 };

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
    ];
    const setup = [
      `${plan.rounds} rounds with the defaults of \`openLog\` and \`openBroker\`. Each appends ${count(plan.tailBatches)} batches of ${BATCH_BYTES / KIB} KiB (${figure((plan.tailBatches * BATCH_BYTES) / MB)} MB) and makes ${plan.lookups} look-ups of each kind.`,
      "Timers are not measured: Varve has none yet.",
    ];
    return [{ row: "B12", comparisons, setup }];
  },
};

async function measureLayer(session: Session, layer: LayerName, plan: Plan): Promise<Comparison[]> {
  await using resources = new Resources();
  const filled = async (bytes: number): Promise<Contender<Measure>> => {
    const history = new History(session, layer, resources.use(session.scratch()).path);
    // The rounds add to it: it has its stated size in the middle one.
    await history.fill(Math.round(bytes / BATCH_BYTES - (plan.rounds * plan.tailBatches) / 2));
    return new Contender(`${layer} with ${figure(bytes / GB)} GB`, () => history.round(plan));
  };
  const large = await filled(GROWTH * plan.smallBytes);
  const small = await filled(plan.smallBytes);
  await alternate([large, small], plan.rounds);
  return TITLES.filter(([measure]) => large.samples(measure).length > 0).map(([measure, title]) =>
    large.against(small, measure, `${large.name}: ${title}`, atMost(1.2)),
  );
}
