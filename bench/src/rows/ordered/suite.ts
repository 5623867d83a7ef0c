import { alternate, Contender, type Sample } from "../../harness/rounds.ts";
import type { Session, Suite } from "../../harness/session.ts";
import { atLeast, type Comparison, type Target } from "../../harness/statistics.ts";
import { count, GIB, MIB } from "../../harness/units.ts";
import { Worker } from "../../harness/worker.ts";
import { KEY_BYTES, VALUE_BYTES } from "./entries.ts";
import { type SystemName, SYSTEMS } from "./systems.ts";
import type { OrderedMethods } from "./worker.ts";

const WORKER = new URL("./worker.js", import.meta.url);
/** Holds every entry, as lmdb's mapping does. */
const LARGE_CACHE_BYTES = 512 * MIB;
/** Varve's default. */
const SMALL_CACHE_BYTES = 32 * MIB;
/** About the 16 MiB at which Varve takes a checkpoint by itself. */
const PUTS_PER_COMMIT = 250_000;
const RANGE_ENTRIES = 100;
/** Files, caches and write buffers, for the hungriest of the three. */
const MEMORY_BYTES_PER_KEY = 300;

const FULL = { keys: 5_000_000, gets: 200_000, ranges: 5000 };
const QUICK = { keys: 500_000, gets: 100_000, ranges: 2000 };

const MEASURES = {
  put: "Random put, thousands a second",
  get: "Random get, thousands a second",
  ranges: `Range scans of ${RANGE_ENTRIES}, thousand entries a second`,
  scan: "One scan of everything, thousand entries a second",
  "small-cache get": `Random get with a cache of ${SMALL_CACHE_BYTES / MIB} MiB, thousands a second`,
};

type Measure = keyof typeof MEASURES;

/** B11: the B+tree alone, against the two embedded sorted maps that Node has. */
export const orderedSuite: Suite = {
  rows: ["B11"],
  programs: ["npm"],
  diskBytes: 4 * GIB,
  async measure(session) {
    for (const system of Object.values(SYSTEMS)) await system.fetch?.();
    const plan = session.quick ? QUICK : FULL;
    const contender = (name: SystemName): Contender<Measure> =>
      new Contender(name, () => round(session, name, plan));
    const [varve, level, lmdb] = [
      contender("Varve"),
      contender("classic-level"),
      contender("lmdb"),
    ];
    await alternate([varve, level, lmdb], session.rounds);

    const against = (peer: Contender<Measure>, measure: Measure, target?: Target): Comparison =>
      varve.against(peer, measure, MEASURES[measure], target);
    const comparisons = [
      ...(["put", "get", "ranges", "scan"] as const).flatMap((measure) => [
        against(level, measure, atLeast(1)),
        against(lmdb, measure, atLeast(0.5)),
      ]),
      against(level, "small-cache get"),
    ];
    const setup = [
      `${session.rounds} rounds of ${count(plan.keys)} keys of ${KEY_BYTES} bytes with values of ${VALUE_BYTES}, synced every ${count(PUTS_PER_COMMIT)}; ${count(plan.gets)} gets; ${count(plan.ranges)} ranges. Caches of ${LARGE_CACHE_BYTES / MIB} MiB.`,
      ...Object.values(SYSTEMS).map((system) => system.setup),
    ];
    return [{ row: "B11", comparisons, setup }];
  },
};

async function round(
  session: Session,
  system: SystemName,
  { keys, gets, ranges }: typeof FULL,
): Promise<Sample<Measure>> {
  await using scratch = session.scratch();
  await using worker = new Worker<OrderedMethods>(system, WORKER);
  await worker.call("open", system, scratch.path, LARGE_CACHE_BYTES);
  return await session.undisturbed(keys * MEMORY_BYTES_PER_KEY, async () => {
    const put = await worker.call("put", keys, PUTS_PER_COMMIT);
    // LevelDB goes on compacting, outside its time, and its reads are the faster for it.
    await session.settle();
    await worker.call("open", system, scratch.path, LARGE_CACHE_BYTES);
    await session.settle();
    const scan = await worker.call("scanAll", keys);
    const warmedGets = async (): Promise<number> => {
      await worker.call("get", keys, gets);
      return worker.call("get", keys, gets);
    };
    const get = await warmedGets();
    const scanned = await worker.call("scanRanges", keys, ranges, RANGE_ENTRIES);
    await worker.call("open", system, scratch.path, SMALL_CACHE_BYTES);
    await worker.call("get", keys, gets / 10);
    const smallCacheGet = await worker.call("get", keys, gets / 10);
    return {
      put: put / 1000,
      get: get / 1000,
      ranges: scanned / 1000,
      scan: scan / 1000,
      "small-cache get": smallCacheGet / 1000,
    };
  });
}
