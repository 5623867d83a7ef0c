import { readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { Command } from "commander";
import { killChildren } from "./harness/child.ts";
import { BenchError } from "./harness/errors.ts";
import { describeMachine, requireSuitableMachine } from "./harness/machine.ts";
import { findProgram } from "./harness/programs.ts";
import { removeScratch } from "./harness/scratch.ts";
import { type RowResult, Session, type Suite } from "./harness/session.ts";
import { GIB } from "./harness/units.ts";
import { withResults } from "./report/document.ts";
import { TABLE_HEAD, tableLines, toJson } from "./report/results.ts";
import { SUITES } from "./rows/index.ts";

const DOCUMENT = new URL("../../docs/performance.md", import.meta.url);
const ROWS = SUITES.flatMap((suite) => suite.rows);
const QUICK_DISK_BYTES = 4 * GIB;

interface Options {
  readonly json?: string;
  readonly quick: boolean;
  readonly dataDir: string;
}

async function main(named: readonly string[], options: Options): Promise<void> {
  const rows = named.length === 0 ? ROWS : named.map(rowNamed);
  const suites = SUITES.filter((suite) => suite.rows.some((row) => rows.includes(row)));

  // Whatever can be known to fail, fails now and not in half an hour.
  for (const suite of suites) {
    requireSuitableMachine(options.dataDir, options.quick ? QUICK_DISK_BYTES : suite.diskBytes);
    suite.programs.forEach(findProgram);
  }
  const results: RowResult[] = [];
  saveJson(options.json, results);

  for (const suite of suites) {
    const chosen = suite.rows.filter((row) => rows.includes(row));
    try {
      const measured = await measure(suite, chosen, options);
      results.push(...measured);
      saveJson(options.json, results);
      if (!options.quick)
        writeFileSync(DOCUMENT, withResults(readFileSync(DOCUMENT, "utf8"), measured));
    } catch (error) {
      fail(error, `${chosen.join(" and ")}: `);
    }
  }
  if (results.length === 0) return;
  console.log([...TABLE_HEAD, ...results.flatMap(tableLines)].join("\n"));
  console.error(
    options.quick ? "A quick run only shows that a row works." : "Updated docs/performance.md.",
  );
}

async function measure(
  suite: Suite,
  rows: readonly string[],
  options: Options,
): Promise<RowResult[]> {
  console.error(rows.join(" and "));
  const session = new Session(resolve(options.dataDir), options.quick);
  const results = await suite.measure(session, rows);
  const today = new Date().toISOString().slice(0, 10);
  const context = [
    `\`npm run bench -- ${rows.join(" ")}\` on ${today}: ${describeMachine(options.dataDir)}.`,
  ];
  if (session.disturbedStarts > 0) {
    context.push(
      `**The machine was busy with something else at ${session.disturbedStarts} starts.**`,
    );
  }
  return results.map((result) => ({ ...result, setup: [...context, ...result.setup] }));
}

function rowNamed(name: string): string {
  if (ROWS.includes(name.toUpperCase())) return name.toUpperCase();
  const message = `There is no row ${JSON.stringify(name)}; choose from ${ROWS.join(", ")}.`;
  throw new BenchError("BENCH_INVALID_ARGUMENT", message);
}

function saveJson(path: string | undefined, results: readonly RowResult[]): void {
  try {
    if (path !== undefined) writeFileSync(path, toJson(results));
  } catch {
    const message = `${path} cannot be written; give --json a file in a directory that you may write to.`;
    throw new BenchError("BENCH_INVALID_ARGUMENT", message);
  }
}

function fail(error: unknown, where = ""): void {
  process.exitCode = 1;
  if (error instanceof BenchError)
    console.error(`bench: ${where}${error.message}\n${error.output}`.trimEnd());
  else console.error(`bench: ${where}`, error);
}

process.on("exit", () => {
  killChildren();
  removeScratch();
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

await new Command("npm run bench --")
  .description("Measures Varve beside its peers, and writes the figures into docs/performance.md.")
  .argument("[rows...]", `any of ${ROWS.join(", ")}; all by default`)
  .option("--json <file>", "also write the comparisons to this file")
  .option("--quick", "small sizes and one round; leaves docs/performance.md alone", false)
  .option("--data-dir <directory>", "where data is written, and then removed", "/var/tmp")
  .action(main)
  .parseAsync()
  .catch(fail);
