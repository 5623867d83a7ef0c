// One segment, as the API words it.

import type { FileEngineStats, Topics } from "@varve/broker";
import type { Segment, SegmentUse } from "../schemas/storage.ts";

const MAX_TOPICS_LISTED = 3;

/** How much of `effortOf` may be spent in one turn of the event loop: a few milliseconds' worth. */
export const EFFORT_PER_TURN = 4096;

export type SegmentStats = FileEngineStats["log"]["segments"][number];
export type TopicNames = Pick<Topics, "getById">;

/** Without its age, which would make every segment differ from one moment to the next. */
export function segmentOf(segment: SegmentStats, use: SegmentUse | null): Segment {
  const { name, start, end, sizeBytes, state, firstStoreTime = null, mapped, locked } = segment;
  return { name, start, end, sizeBytes, state, firstStoreTime, mapped, locked, use };
}

export function useOf(engine: FileEngineStats, names: TopicNames, start: number): SegmentUse {
  const { liveBytes, topics, state } = engine.keeps(start);
  const listed = topics.slice(0, MAX_TOPICS_LISTED).map((topic) => ({
    id: topic.topicId,
    name: names.getById(topic.topicId)?.name ?? null,
    liveBytes: topic.liveBytes,
  }));
  return { liveBytes, topics: listed, topicCount: topics.length, state };
}

/** What it cost to learn: the engine sorts all of a segment's topics, and there may be thousands. */
export function effortOf(use: SegmentUse): number {
  return 1 + use.topicCount;
}

/** Whether a segment's file is still as it was shown. */
export function sameFile(shown: Segment, file: SegmentStats): boolean {
  return (
    shown.end === file.end &&
    shown.sizeBytes === file.sizeBytes &&
    shown.state === file.state &&
    shown.firstStoreTime === (file.firstStoreTime ?? null) &&
    shown.mapped === file.mapped &&
    shown.locked === file.locked
  );
}

export function sameUse(a: SegmentUse, b: SegmentUse): boolean {
  return (
    a.liveBytes === b.liveBytes &&
    a.state === b.state &&
    a.topicCount === b.topicCount &&
    a.topics.every(({ id, name, liveBytes }, at) => {
      const other = b.topics[at];
      return other?.id === id && other.name === name && other.liveBytes === liveBytes;
    })
  );
}
