import type { BrokerStats, FileEngineStats } from "@varve/broker";
import type { Segment, SegmentUse } from "../schemas/storage.ts";
import {
  EFFORT_PER_TURN,
  type TopicNames,
  effortOf,
  sameFile,
  sameUse,
  segmentOf,
  useOf,
} from "./segment-view.ts";

/** Sends change the newest segments, and retention the oldest. Those are also where people look. */
const AT_EACH_END = 12;
/** After a pause this long nobody was watching, and what was learnt before may be far from true. */
const FORGET_AFTER_MS = 10_000;

/**
 * Keeps a view of every segment current, at a bounded cost. A step looks at every file, but asks
 * what keeps only a few at each end and the next stretch of the rest, going round from new to old.
 */
export class SegmentSurvey {
  #known = new Map<number, Segment>();
  /** The round goes on with the last segment that starts before this position. */
  #resumeBelow = Infinity;
  #lastStep = 0;

  /** By position. A segment that has not changed is the same object as in the step before. */
  step({ engine }: BrokerStats, names: TopicNames, now = performance.now()): Segment[] {
    if (engine.kind !== "file") return [];
    if (now - this.#lastStep > FORGET_AFTER_MS) {
      this.#known.clear();
      this.#resumeBelow = Infinity;
    }
    this.#lastStep = now;

    const asked = this.#ask(engine, names);
    const segments = engine.log.segments.map((file) => {
      const old = this.#known.get(file.start);
      const fresh = asked.get(file.start);
      const use = fresh && !(old?.use && sameUse(old.use, fresh)) ? fresh : (old?.use ?? null);
      if (old?.use === use && sameFile(old, file)) return old;
      const segment = segmentOf(file, use);
      this.#known.set(file.start, segment);
      return segment;
    });
    if (this.#known.size > segments.length) {
      this.#known = new Map(segments.map((segment) => [segment.start, segment]));
    }
    return segments;
  }

  #ask(engine: FileEngineStats, names: TopicNames): Map<number, SegmentUse> {
    const files = engine.log.segments;
    const asked = new Map<number, SegmentUse>();
    for (const { start } of [...files.slice(0, AT_EACH_END), ...files.slice(-AT_EACH_END)])
      asked.set(start, useOf(engine, names, start));

    let at = files.findLastIndex(({ start }) => start < this.#resumeBelow && !asked.has(start));
    for (let effort = 0, file; effort < EFFORT_PER_TURN && (file = files[at]); at--) {
      const use = useOf(engine, names, file.start);
      asked.set(file.start, use);
      effort += effortOf(use);
    }
    this.#resumeBelow = files[at]?.end ?? Infinity;
    return asked;
  }
}
