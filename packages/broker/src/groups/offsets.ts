import type { Context } from "../context.ts";
import type { StateEntry } from "../engine/engine.ts";
import { BrokerError, wholeNumber } from "../errors.ts";
import {
  decodeValue,
  deleteState,
  encodeValue,
  KIND,
  nameBytes,
  numberIn,
  stateKey,
  statePages,
} from "../state.ts";
import { placesAt } from "../subscriptions/seek.ts";
import type { DryRun, SeekResult, StartAt } from "../subscriptions/types.ts";
import type { GroupOffset, GroupPosition, Groups, Topic } from "../types.ts";
import { Turns } from "../waiting.ts";
import { Consumed } from "./consumed.ts";

const NAME_AT = 9;

/** The offsets that groups commit. */
export class GroupOffsets implements Groups {
  readonly #context: Context;
  readonly #watched = new Map<number, Consumed>();

  constructor(context: Context) {
    this.#context = context;
  }

  async commit(group: string, offsets: readonly GroupOffset[]): Promise<void> {
    const { engine, catalog } = this.#context;
    const changes = offsets.map(({ topic: name, partition, offset }) => {
      const topic = catalog.requirePartition(catalog.require(name).name, partition);
      const { start, end } = engine.offsets({ topicId: topic.id, partition });
      // Beyond the end, it would count messages as consumed before they had come.
      if (wholeNumber("offset", offset, 0) > end) {
        const message = `Partition ${partition} of ${name} has offsets ${start} to ${end}, so ${offset} cannot be committed. Commit the offset after the last message read.`;
        throw new BrokerError("BROKER_OFFSET_OUT_OF_RANGE", message);
      }
      return {
        topic,
        partition,
        offset,
        key: keyOf(topic, partition, group),
        value: encodeValue({ offset }),
      };
    });
    // Consuming is a way out of a full disk.
    const committed = engine.commit({ state: changes, reserve: "progress" });
    for (const { topic, partition, offset } of changes)
      this.#watched.get(topic.id)?.note(group, partition, offset);
    await committed;
  }

  /** What the topic's groups have all consumed. It follows their commits until it is disposed of. */
  async consumed(topic: Topic): Promise<Consumed & Disposable> {
    const consumed = new Consumed();
    const stop = (): void => void this.#watched.delete(topic.id);
    this.#watched.set(topic.id, consumed);
    try {
      // The commits made before the watch began.
      await this.#context.engine.commit({});
      for await (const { group, partition, offset } of this.positions(topic.name))
        consumed.note(group, partition, offset);
    } catch (error) {
      stop();
      throw error;
    }
    return Object.assign(consumed, { [Symbol.dispose]: stop });
  }

  async position(
    group: string,
    name: string,
    partition: number,
  ): Promise<GroupPosition | undefined> {
    const { engine, catalog } = this.#context;
    const topic = catalog.requirePartition(name, partition);
    const key = keyOf(topic, partition, group);
    const [entry] = await engine.scan({
      from: key,
      to: Buffer.concat([key, Buffer.of(0)]),
      limit: 1,
    });
    return entry && this.#positionOf(topic, entry);
  }

  async *positions(name: string): AsyncGenerator<GroupPosition, void> {
    const topic = this.#context.catalog.require(name);
    for await (const page of statePages(this.#context.engine, KIND.groupOffset, topic.id)) {
      for (const entry of page) yield this.#positionOf(topic, entry);
    }
  }

  async reset(group: string, name: string, to: StartAt, options?: DryRun): Promise<SeekResult[]> {
    const { engine, catalog } = this.#context;
    const topic = catalog.require(name);
    const moves: SeekResult[] = [];
    const turns = new Turns();
    for (const { partition, offset } of await placesAt(this.#context, topic, to)) {
      const committed = await this.position(group, name, partition);
      const { start, end } = engine.offsets({ topicId: topic.id, partition });
      moves.push({ partition, from: Math.max(start, committed?.offset ?? 0), to: offset, end });
      await turns.step();
    }
    const offsets = moves.map(({ partition, to: offset }) => ({ topic: name, partition, offset }));
    if (!options?.dryRun) await this.commit(group, offsets);
    return moves;
  }

  async forget(group: string, name: string): Promise<void> {
    const { engine, catalog } = this.#context;
    const topic = catalog.require(name);
    const wanted = nameBytes("The group", group);
    // Offsets that were committed just before this call are to be forgotten too.
    await engine.commit({});
    for await (const page of statePages(engine, KIND.groupOffset, topic.id)) {
      await deleteState(
        engine,
        page.filter(({ key }) => key.subarray(NAME_AT).equals(wanted)),
      );
    }
  }

  #positionOf(topic: Topic, { key, value }: StateEntry): GroupPosition {
    const partition = numberIn(key, 1);
    const { offset } = decodeValue(value) as { offset: number };
    const { start, end } = this.#context.engine.offsets({ topicId: topic.id, partition });
    return {
      group: key.toString("utf8", NAME_AT),
      topic: topic.name,
      partition,
      offset,
      lag: Math.max(0, end - Math.max(offset, start)),
      skipped: Math.max(0, start - offset),
    };
  }
}

function keyOf(topic: Topic, partition: number, group: string): Buffer {
  return Buffer.concat([
    stateKey(KIND.groupOffset, topic.id, partition),
    nameBytes("The group", group),
  ]);
}
