// The broker's statistics, as the API words them.

import type { BrokerStats, EngineStats, FileEngineStats } from "@varve/broker";
import type { FileEngine, Recovery, Storage } from "../schemas/storage.ts";

const MAX_DAMAGE_LISTED = 100;

export function storageOf({ topics, partitions, engine }: BrokerStats): Storage {
  return {
    time: Date.now(),
    topics,
    partitions,
    engine: engineOf(engine),
  };
}

function engineOf(engine: EngineStats): Storage["engine"] {
  switch (engine.kind) {
    case "file":
      return fileEngineOf(engine);
    case "memory":
      return { kind: "memory", usedBytes: engine.usedBytes, limitBytes: engine.limitBytes };
    case "external": {
      const { kind, name, location, usedBytes, trouble = null, syncs, facts } = engine;
      return { kind, name, location, usedBytes, trouble, syncs, facts: [...facts] };
    }
  }
}

function fileEngineOf({ dataDir, log, indexed, index, disk, damage }: FileEngineStats): FileEngine {
  const { written, committed, flushed } = log.pointers;
  const { kind, checkpointed, stateFloor, keyEntries } = index;
  return {
    kind: "file",
    dataDir,
    logId: log.id,
    state: log.state,
    flush: log.flush,
    writePath: log.writePath,
    directIo: log.directIo,
    pointers: { written, committed, flushed, indexed },
    index: { kind, checkpointed, stateFloor, keyEntries },
    segmentCount: log.segments.length,
    sizeBytes: log.segments.reduce((sum, segment) => sum + segment.sizeBytes, 0),
    commits: log.commits,
    syncs: log.syncs,
    disk: disk ? { freeBytes: disk.freeBytes, totalBytes: disk.totalBytes } : null,
    recovery: recoveryOf(log.recovery),
    damage: damage.map(({ file, position }) => ({ file, position })),
  };
}

function recoveryOf(recovery: FileEngineStats["log"]["recovery"]): Recovery {
  const { outcome, scanned, discarded, damage, durationMs } = recovery;
  return {
    outcome,
    scanned,
    discarded: discarded ? { ...discarded, savedTo: discarded.savedTo ?? null } : null,
    damage: damage.slice(0, MAX_DAMAGE_LISTED),
    damageCount: damage.length,
    durationMs,
  };
}
