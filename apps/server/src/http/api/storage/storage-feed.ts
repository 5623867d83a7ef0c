import type { ServerState } from "../../state.ts";
import { Sampler } from "../sampler.ts";
import type { Segment, Storage, StorageEvent } from "../schemas/storage.ts";
import { SegmentSurvey } from "./segment-survey.ts";
import { storageOf } from "./storage-view.ts";

type Sample =
  | Exclude<StorageEvent, { status: "ready" }>
  | { status: "ready"; storage: Storage; segments: readonly Segment[] };

/** Turns one series of samples into each watcher's events. */
export class StorageFeed {
  readonly #sampler: Sampler<Sample>;

  constructor(state: () => ServerState) {
    const survey = new SegmentSurvey();
    this.#sampler = new Sampler(() => sampleOf(state(), survey));
  }

  /**
   * Segments are sent as their difference from what this watcher was last given. The samples are
   * shared, so `admit` is asked before each that tells of the broker, and throws to end the stream.
   */
  async *watch(admit: () => Promise<void>): AsyncGenerator<StorageEvent, never> {
    let known: readonly Segment[] = [];
    for (;;) {
      const sample = await this.#sampler.next();
      if (sample.status === "ready") {
        await admit();
        yield { status: "ready", storage: sample.storage, ...difference(known, sample.segments) };
        known = sample.segments;
      } else {
        yield sample;
      }
    }
  }
}

function sampleOf(state: ServerState, survey: SegmentSurvey): Sample {
  switch (state.status) {
    case "recovering":
      return { status: "recovering", progress: state.progress ?? null };
    case "ready": {
      const stats = state.broker.stats();
      const segments = survey.step(stats, state.broker.topics);
      return { status: "ready", storage: storageOf(stats), segments };
    }
    case "standby":
      return { status: "standby" };
    case "closing":
      return { status: "closing" };
  }
}

/** One walk over two lists that are both in order of position. */
function difference(
  before: readonly Segment[],
  after: readonly Segment[],
): { changed: Segment[]; removed: number[] } {
  const changed: Segment[] = [];
  const removed: number[] = [];
  let index = 0;
  for (const segment of after) {
    let old = before[index];
    for (; old && old.start < segment.start; old = before[++index]) removed.push(old.start);
    if (old?.start === segment.start) {
      index++;
      if (old === segment) continue;
    }
    changed.push(segment);
  }
  for (const old of before.slice(index)) removed.push(old.start);
  return { changed, removed };
}
