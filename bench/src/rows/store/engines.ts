import { BenchError } from "../../harness/errors.ts";
import type { Session } from "../../harness/session.ts";
import { fastestFirst } from "../../harness/statistics.ts";
import { figure } from "../../harness/units.ts";
import { FIO_ENGINES, type FioEngine, fioRound, nameOf, type Writes } from "../../peers/fio.ts";

/** Gives every engine a short run on fresh blocks. */
export async function tryEngines(
  session: Session,
  writes: Writes,
): Promise<{ ranked: [FioEngine, ...FioEngine[]]; trials: string[] }> {
  const rates = new Map<FioEngine, number>();
  const trials: string[] = [];
  for (const engine of FIO_ENGINES) {
    try {
      const { "MB/s": rate } = await fioRound(session, engine, writes, "fresh");
      rates.set(engine, rate);
      trials.push(`${nameOf(engine)} ${figure(rate)}`);
    } catch (error) {
      // Kernels and containers may forbid an engine. Any other failure is the row's.
      const refused = error instanceof BenchError && error.code === "BENCH_PROCESS_FAILED";
      if (!refused || (engine.engine === "psync" && !engine.direct)) throw error;
      trials.push(`${nameOf(engine)} did not run`);
    }
    console.error(`  Trial of fio, ${trials.at(-1)}`);
  }
  return { ranked: fastestFirst(rates.keys(), (engine) => [rates.get(engine) ?? 0]), trials };
}
