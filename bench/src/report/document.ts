import { BenchError } from "../harness/errors.ts";
import type { RowResult } from "../harness/session.ts";
import { TABLE_HEAD, tableLines } from "./results.ts";

/** The text of docs/performance.md with these rows' lines and setups replaced, and the rest kept. */
export function withResults(document: string, results: readonly RowResult[]): string {
  const withTable = rewrite(document, "results", (old) => {
    const fresh = results.flatMap(tableLines);
    return [...TABLE_HEAD, ...merge(old.split("\n"), fresh, /^\| B(\d+) /)].join("\n");
  });
  return rewrite(withTable, "setups", (old) => {
    const fresh = results.map(({ row, setup }) => `### ${row}\n\n- ${setup.join("\n- ")}`);
    return merge(old.split(/\n+(?=### )/), fresh, /^### B(\d+)/).join("\n\n");
  });
}

/** Pieces in the order of their rows, without the old ones of rows that have fresh ones. */
function merge(old: readonly string[], fresh: readonly string[], rowPattern: RegExp): string[] {
  const rowOf = (piece: string): number => Number(rowPattern.exec(piece)?.[1]);
  const replaced = new Set(fresh.map(rowOf));
  const kept = old.filter((piece) => rowPattern.test(piece) && !replaced.has(rowOf(piece)));
  return [...kept, ...fresh].sort((a, b) => rowOf(a) - rowOf(b));
}

/** What stands between a pair of markers. */
export function section(document: string, name: string): string {
  return document.slice(...bounds(document, name)).trim();
}

export function rewrite(document: string, name: string, change: (old: string) => string): string {
  const [start, end] = bounds(document, name);
  return `${document.slice(0, start)}\n\n${change(section(document, name))}\n\n${document.slice(end)}`;
}

function bounds(document: string, name: string): [start: number, end: number] {
  const [open, close] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
  const start = document.indexOf(open) + open.length;
  const end = document.indexOf(close);
  if (start < open.length || end < start) {
    const message = `docs/performance.md lacks the markers ${open} and ${close}; put them back.`;
    throw new BenchError("BENCH_INVALID_ARGUMENT", message);
  }
  return [start, end];
}
