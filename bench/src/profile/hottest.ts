import type { Profiler } from "node:inspector";

export interface Hot {
  /** A function, and the place of its code. */
  readonly name: string;
  /** Of all samples, those that were taken in it and not in what it calls. */
  readonly share: number;
}

/** A profile has a node for each path to a function. This adds them up, the busiest first. */
export function hottest({ nodes }: Pick<Profiler.Profile, "nodes">): Hot[] {
  const hits = new Map<string, number>();
  let total = 0;
  for (const { callFrame, hitCount = 0 } of nodes) {
    if (hitCount === 0) continue;
    const { functionName, url, lineNumber } = callFrame;
    const file = url.replace(/^.*\/(?:packages|apps|node_modules)\//, "");
    const name = `${functionName || "(anonymous)"}${file && ` ${file}:${lineNumber + 1}`}`;
    hits.set(name, (hits.get(name) ?? 0) + hitCount);
    total += hitCount;
  }
  return [...hits]
    .map(([name, count]) => ({ name, share: count / total }))
    .sort((a, b) => b.share - a.share);
}
