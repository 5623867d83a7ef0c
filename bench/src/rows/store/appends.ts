import { Resources } from "../../harness/resources.ts";
import { alternate, Contender, type Sample } from "../../harness/rounds.ts";
import type { RowPart, Session } from "../../harness/session.ts";
import { atLeast, fastestFirst } from "../../harness/statistics.ts";
import { count, MB, MIB } from "../../harness/units.ts";
import type { Worker } from "../../harness/worker.ts";
import {
  type Blocks,
  bytesOf,
  fioArguments,
  type FioEngine,
  fioRound,
  fioVersion,
  nameOf,
  type Writes,
} from "../../peers/fio.ts";
import { tryEngines } from "./engines.ts";
import { startStore } from "./start.ts";
import type { StoreMethods, StoreOptions } from "./worker.ts";

/** One trial is noisy, so the runner-up gets its rounds too. */
const FINALISTS = 2;

export interface Appends extends Writes {
  readonly label: string;
  readonly segmentBytes: number;
  /** Appends that warm the compiler, in a log of their own. */
  readonly warmUpCount: number;
}

/** One writer that waits for each append: on fresh blocks, and on blocks written before. */
export async function measureAppends(session: Session, appends: Appends): Promise<RowPart> {
  const { label, segmentBytes } = appends;
  const { ranked, trials } = await tryEngines(session, { ...appends, count: appends.count / 4 });
  const fio = (engine: FioEngine, blocks: Blocks): Contender<"MB/s"> =>
    new Contender(`fio, ${nameOf(engine)}, ${blocks} blocks`, () =>
      fioRound(session, engine, appends, blocks),
    );
  await using resources = new Resources();
  const store = async (name: string, settings: StoreOptions): Promise<Contender<"MB/s">> => {
    const worker = resources.use(startStore());
    const options = { ...settings, segmentBytes };
    await storeRound(session, worker, options, { ...appends, count: appends.warmUpCount });
    return new Contender(name, () => storeRound(session, worker, options, appends));
  };

  const pooled = await store("Varve, pooled", {});
  const mapped = await store("Varve, mapped", { writePath: "mapped" });
  const warmPooled = await store("Varve, pooled, `warmUp`", { warmUp: true });
  const warmMapped = await store("Varve, mapped, `warmUp`", { writePath: "mapped", warmUp: true });
  const fresh = ranked.slice(0, FINALISTS).map((engine) => fio(engine, "fresh"));
  const written = fio(ranked[0], "written");
  await alternate([pooled, ...fresh, mapped, warmPooled, written, warmMapped], session.rounds);

  const [best] = fastestFirst(fresh, (each) => each.samples("MB/s"));
  const title = `Durable appends of ${label}, MB/s`;
  const warmTitle = `Durable appends of ${label} with \`warmUp\`, MB/s`;
  const command = fioArguments(ranked[0], appends).join(" ");
  return {
    comparisons: [
      pooled.against(best, "MB/s", title, atLeast(0.8)),
      pooled.against(mapped, "MB/s", title),
      warmPooled.against(written, "MB/s", warmTitle),
      warmPooled.against(warmMapped, "MB/s", warmTitle),
    ],
    setup: [
      `${label}: ${session.rounds} rounds of ${count(appends.count)} appends, in segments of ${segmentBytes / MIB} MiB. ${await fioVersion()}: \`fio ${command}\`, and likewise for the other engines. Trials, in MB/s: ${trials.join("; ")}.`,
    ],
  };
}

async function storeRound(
  session: Session,
  worker: Worker<StoreMethods>,
  options: StoreOptions,
  writes: Writes,
): Promise<Sample<"MB/s">> {
  await using scratch = session.scratch();
  await worker.call("open", scratch.path, options, writes);
  const cachedBytes = options.writePath === "mapped" ? bytesOf(writes) : 0;
  const seconds = await session.undisturbed(cachedBytes, () => worker.call("append"));
  await worker.call("readBack");
  return { "MB/s": bytesOf(writes) / MB / seconds };
}
