import type { PartitionId } from "./engine.ts";

/** A map keyed by partition, which builds no key for a look-up. */
export class PartitionMap<Value> {
  readonly #topics = new Map<number, Map<number, Value>>();

  get({ topicId, partition }: PartitionId): Value | undefined {
    return this.#topics.get(topicId)?.get(partition);
  }

  set({ topicId, partition }: PartitionId, value: Value): Value {
    let topic = this.#topics.get(topicId);
    if (!topic) this.#topics.set(topicId, (topic = new Map<number, Value>()));
    topic.set(partition, value);
    return value;
  }

  delete({ topicId, partition }: PartitionId): void {
    const topic = this.#topics.get(topicId);
    if (topic?.delete(partition) && topic.size === 0) this.#topics.delete(topicId);
  }

  deleteTopic(topicId: number): void {
    this.#topics.delete(topicId);
  }

  topicIds(): number[] {
    return [...this.#topics.keys()];
  }

  /** Every entry, or those of one topic. */
  *entries(only?: number): Generator<[PartitionId, Value], void> {
    for (const topicId of only === undefined ? this.#topics.keys() : [only]) {
      for (const [partition, value] of this.#topics.get(topicId) ?? []) {
        yield [{ topicId, partition }, value];
      }
    }
  }
}
