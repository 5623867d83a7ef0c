import type { FileEngineStats, SegmentUse } from "../stats.ts";
import type { Core } from "./core.ts";
import type { Indexes } from "./indexes/indexes.ts";

export function statsOf({
  log,
  indexes,
  committer,
  upkeep,
  settings,
  damage,
}: Core): FileEngineStats {
  const logStats = log.stats();
  // What follows the last commit is padding and marks, in which there is nothing to index.
  const caughtUp = committer.idle && indexes.indexed === indexes.applied;
  const { flushed } = logStats.pointers;
  return {
    kind: "file",
    dataDir: settings.dataDir,
    log: logStats,
    indexed: caughtUp ? Math.max(flushed, indexes.indexed) : indexes.indexed,
    index: {
      kind: settings.index,
      checkpointed: indexes.checkpointed,
      stateFloor: indexes.state.floor,
      keyEntries: indexes.keys.index.stats().entries,
    },
    damage: [...damage.places],
    disk: upkeep.space,
    keeps: (start) => useOf(indexes, start),
  };
}

function useOf({ usage, state }: Indexes, start: number): SegmentUse {
  const use = usage.at(start);
  if (!use) return { liveBytes: 0, topics: [], state: false };
  const topics = [...use.topics]
    .map(([topicId, liveBytes]) => ({ topicId, liveBytes }))
    .sort((a, b) => b.liveBytes - a.liveBytes);
  return { liveBytes: use.liveBytes, topics, state: use.hasState && use.end > state.floor };
}
