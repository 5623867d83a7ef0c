// The broker's statistics, as the API words them.

import type { BrokerStats } from "@varve/broker";
import type { FileEngine, Recovery, Segment, Storage } from "./schemas.ts";

const MAX_DAMAGE_LISTED = 100;

type FileStats = Extract<BrokerStats["engine"], { kind: "file" }>;
export type SegmentStats = FileStats["log"]["segments"][number];

export function storageOf({ topics, partitions, engine }: BrokerStats): Storage {
  return {
    time: Date.now(),
    topics,
    partitions,
    engine:
      engine.kind === "file"
        ? fileEngineOf(engine)
        : { kind: "memory", usedBytes: engine.usedBytes, limitBytes: engine.limitBytes },
  };
}

export function segmentsIn({ engine }: BrokerStats): readonly SegmentStats[] {
  return engine.kind === "file" ? engine.log.segments : [];
}

/** Without its age, which would make every segment differ from one moment to the next. */
export function segmentOf(segment: SegmentStats): Segment {
  const { name, start, end, sizeBytes, state, firstStoreTime = null, mapped, locked } = segment;
  return { name, start, end, sizeBytes, state, firstStoreTime, mapped, locked };
}

/** Whether `segmentOf` would give the same for both, which share a `start`. */
export function looksSame(a: SegmentStats, b: SegmentStats): boolean {
  return (
    a.end === b.end &&
    a.sizeBytes === b.sizeBytes &&
    a.state === b.state &&
    a.firstStoreTime === b.firstStoreTime &&
    a.mapped === b.mapped &&
    a.locked === b.locked
  );
}

function fileEngineOf({ dataDir, log, indexed, disk }: FileStats): FileEngine {
  const { written, committed, flushed } = log.pointers;
  return {
    kind: "file",
    dataDir,
    logId: log.id,
    state: log.state,
    flush: log.flush,
    writePath: log.writePath,
    directIo: log.directIo,
    pointers: { written, committed, flushed, indexed },
    segmentCount: log.segments.length,
    sizeBytes: log.segments.reduce((sum, segment) => sum + segment.sizeBytes, 0),
    commits: log.commits,
    syncs: log.syncs,
    disk: disk ? { freeBytes: disk.freeBytes, totalBytes: disk.totalBytes } : null,
    recovery: recoveryOf(log.recovery),
  };
}

function recoveryOf(recovery: FileStats["log"]["recovery"]): Recovery {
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
