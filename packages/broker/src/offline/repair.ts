import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { emptyBatch } from "@varve/protocol/records";
import { type CommitLog, type Damage, describeDamage, type Repair, repairLog } from "@varve/store";
import type { Engine } from "../engine/engine.ts";
import { Core } from "../engine/file/core.ts";
import { logOptions, NAMES, openCommitLog } from "../engine/file/directory.ts";
import { isUnusable, translate } from "../engine/file/errors.ts";
import { FileEngine } from "../engine/file/file-engine.ts";
import { destroyIndex } from "../engine/file/indexes/files.ts";
import { rewrite } from "../engine/file/reclaim/move.ts";
import { restate } from "../engine/file/reclaim/restate.ts";
import type { FileSettings } from "../engine/file/settings.ts";
import { NO_INDEXING } from "../engine/record-keys.ts";
import { loadTopics, nextIdChange, topicChange, uuidFrom } from "../topics/records.ts";
import {
  holdDirectory,
  type OfflineOptions,
  quietly,
  readLog,
  segmentBytesOf,
  withRebuiltEngine,
} from "./closed-directory.ts";
import { findLosses, type LostRun } from "./losses.ts";

export interface Repaired {
  /** What was given up, and the files that keep its bytes. */
  readonly damage: readonly (Repair & { readonly message: string })[];
  readonly lost: readonly LostOffsets[];
  /**
   * Whether an index knew everything that the damage held. If not, `lost` may lack the last messages
   * of a partition, whose offsets are then given out again, and topics or groups may have gone back
   * to an earlier state.
   */
  readonly complete: boolean;
  /** Topics whose names were lost, under the names that they now have. */
  readonly renamed: readonly string[];
}

export interface LostOffsets {
  readonly topic: string;
  readonly partition: number;
  readonly firstOffset: number;
  readonly lastOffset: number;
}

/** Salvages a stopped broker: gives up what is damaged in the log, keeps the rest, and rebuilds the indexes. */
export async function repairDataDirectory(options: OfflineOptions): Promise<Repaired> {
  await using directory = await holdDirectory(options);
  try {
    const { damage, segmentBytes } = await examine(directory.settings);
    const settings = {
      ...quietly(directory.settings),
      segmentBytes,
      cleanupBytesPerSecond: Infinity,
    };
    // The index's knowledge goes into the log first, so an interrupted repair can be run again.
    const salvaged = damage.length > 0 ? await salvage(settings, damage) : undefined;
    const repairs = await repairLog(join(settings.dataDir, NAMES.log), logOptions(settings));
    await withRebuiltEngine(settings);
    return {
      damage: repairs.map((repair) => ({ ...repair, message: describeDamage(repair) })),
      lost: salvaged?.lost ?? [],
      complete: salvaged?.complete ?? true,
      renamed: salvaged?.renamed ?? [],
    };
  } catch (error) {
    throw translate(error);
  }
}

async function examine(
  settings: FileSettings,
): Promise<{ damage: Damage[]; segmentBytes: number }> {
  await using log = await readLog(settings);
  return { damage: await log.verify(), segmentBytes: segmentBytesOf(log) ?? settings.segmentBytes };
}

async function salvage(
  settings: FileSettings,
  damage: readonly Damage[],
): Promise<Omit<Repaired, "damage">> {
  await using log = await openCommitLog(settings);
  const givenUp = damage.filter(({ kind }) => kind !== "segment-header");
  const { core, complete } = await openSound(log, settings);
  await using engine = new FileEngine(core, undefined);

  const { batches, holes } = await findLosses(core, givenUp);
  // An empty batch takes each one's place, so that its offsets are not given out again.
  for (const { baseOffset, offsetCount, gapFrom, ...id } of batches) {
    await rewrite(core, id, [
      { bytes: emptyBatch(baseOffset, offsetCount), gapFrom, indexing: NO_INDEXING },
    ]);
  }
  const { names, renamed } = await nameOrphans(engine, core);
  await restate(core, new AbortController().signal);
  return { lost: joined([...batches, ...holes], names), complete, renamed };
}

/** The old index is used if it is whole, since it remembers what the log has lost. */
async function openSound(
  log: CommitLog,
  settings: FileSettings,
): Promise<{ core: Core; complete: boolean }> {
  let complete = true;
  const options = { onProgress: settings.onProgress, salvage: (): void => void (complete = false) };
  let core = await Core.open(log, settings, options);
  try {
    await core.indexes.ordered.verify();
  } catch (error) {
    await core.close(translate(error));
    if (!isUnusable(error)) throw error;
    await destroyIndex(settings, settings.index);
    core = await Core.open(log, settings, options);
  }
  return { core, complete };
}

/** Messages whose topic's record is gone, or is older than their partition, stay within reach. */
async function nameOrphans(
  engine: Engine,
  { partitions }: Core,
): Promise<{ names: Map<number, string>; renamed: string[] }> {
  const { records, nextId } = await loadTopics(engine);
  const topics = new Map(records.map((record) => [record.id, record]));
  const renamed: string[] = [];
  for (const id of engine.topicIds()) {
    let count = 0;
    for (const { partition } of partitions.queue.partitions(id))
      count = Math.max(count, partition + 1);
    const known = topics.get(id);
    if (known && known.partitions >= count) continue;
    const uuid = uuidFrom(randomBytes(16));
    // Its retention is not known either, so nothing of it expires.
    const found = known ?? {
      id,
      uuid,
      name: `recovered-${id}-${uuid.slice(0, 8)}`,
      config: { "retention.ms": "-1" },
    };
    const record = { ...found, partitions: count };
    await engine.commit({ state: [topicChange(record), nextIdChange(nextId)], reserve: true });
    topics.set(id, record);
    if (!known) renamed.push(record.name);
  }
  return { names: new Map([...topics].map(([id, { name }]) => [id, name])), renamed };
}

function joined(runs: LostRun[], names: ReadonlyMap<number, string>): LostOffsets[] {
  const lost: LostOffsets[] = [];
  runs.sort(
    (a, b) => a.topicId - b.topicId || a.partition - b.partition || a.baseOffset - b.baseOffset,
  );
  for (const { topicId, partition, baseOffset, offsetCount } of runs) {
    const topic = names.get(topicId) ?? String(topicId);
    const last = lost.at(-1);
    const follows =
      last?.topic === topic && last.partition === partition && last.lastOffset + 1 === baseOffset;
    if (follows) lost.pop();
    lost.push({
      topic,
      partition,
      firstOffset: follows ? last.firstOffset : baseOffset,
      lastOffset: baseOffset + offsetCount - 1,
    });
  }
  return lost;
}
