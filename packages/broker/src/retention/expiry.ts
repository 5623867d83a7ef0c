import type { Context } from "../context.ts";
import type { BatchInfo, PartitionId, Trim } from "../engine/engine.ts";
import { inCommits } from "../engine/limits.ts";
import type { GroupOffsets } from "../groups/offsets.ts";
import type { Topic } from "../types.ts";
import { Turns } from "../waiting.ts";
import { endOfRun } from "./batch-runs.ts";

/** Moves partitions' starts: by age, by size, and by what every group has consumed. */
export class Expiry {
  readonly #context: Context;
  readonly #groups: GroupOffsets;
  readonly #turns = new Turns();
  /** The store time of each partition's first batch when last seen, which spares most passes a read. */
  readonly #oldest = new WeakMap<Topic, Float64Array>();

  constructor(context: Context, groups: GroupOffsets) {
    this.#context = context;
    this.#groups = groups;
  }

  async apply(topic: Topic): Promise<void> {
    const { engine, closed, catalog } = this.#context;
    using consumed = topic.settings.untilConsumed ? await this.#groups.consumed(topic) : undefined;
    const withConsumed = (trim: Trim): Trim => ({
      ...trim,
      offset: Math.max(trim.offset, consumed?.upTo(trim.partition) ?? 0),
    });

    const trims: Trim[] = [];
    for (let partition = 0; partition < topic.partitions; partition++) {
      const id = { topicId: topic.id, partition };
      const { start, end } = engine.offsets(id);
      if (start < end) {
        const trim = {
          ...id,
          offset: this.#mayBeOverLimit(topic, partition)
            ? await this.#withinLimits(topic, id, start)
            : start,
        };
        if (withConsumed(trim).offset > start) trims.push(trim);
      }
      await this.#turns.step();
      closed.throwIfAborted();
    }
    for (const some of inCommits(trims, () => 0, engine.maxCommitBytes)) {
      // Settings may have changed meanwhile, or a group gone back, to keep just these messages.
      if (catalog.getById(topic.id) !== topic) return;
      await engine.commit({ trims: some.map(withConsumed), reserve: "freeing" });
    }
  }

  #mayBeOverLimit(topic: Topic, partition: number): boolean {
    const { retentionMs, retentionBytes } = topic.settings;
    const oldest = this.#oldest.get(topic)?.[partition] ?? 0;
    return retentionBytes < Infinity || oldest <= this.#context.settings.clock.now() - retentionMs;
  }

  /** The first offset that neither age nor size takes. As in Kafka, at least `retention.bytes` stay. */
  async #withinLimits(topic: Topic, id: PartitionId, start: number): Promise<number> {
    const { engine, settings } = this.#context;
    const { retentionMs, retentionBytes } = topic.settings;
    const storedBy = settings.clock.now() - retentionMs;
    const oldest = this.#oldest.get(topic) ?? new Float64Array(topic.partitions);
    this.#oldest.set(topic, oldest);
    let excess =
      retentionBytes < Infinity ? (await engine.summary(id)).sizeBytes - retentionBytes : 0;
    let first = true;
    const goes = ({ sizeBytes, storeTime }: BatchInfo): boolean => {
      if (first) oldest[id.partition] = storeTime;
      first = false;
      excess -= sizeBytes;
      return excess >= 0 || storeTime <= storedBy;
    };
    return endOfRun(engine, id, start, goes, this.#turns);
  }
}
