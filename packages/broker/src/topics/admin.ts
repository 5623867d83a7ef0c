import { isTemporaryTopic, TEMPORARY_PREFIX } from "@varve/protocol/records";
import type { Context } from "../context.ts";
import type { Reserve, Trim } from "../engine/engine.ts";
import { inCommits } from "../engine/limits.ts";
import { BrokerError, closedError, refusalOr } from "../errors.ts";
import type { Place } from "../subscriptions/types.ts";
import type {
  ChangeOptions,
  CreateTopicOptions,
  EnsureTopicOptions,
  TemporaryTopic,
  Topic,
  Topics,
} from "../types.ts";
import { requireKnownSettings, settingsOf } from "./config.ts";
import {
  nextIdChange,
  type StoredTopics,
  topicChange,
  topicDeletion,
  type TopicRecord,
  uuidFrom,
} from "./records.ts";
import {
  checkName,
  checkPartitions,
  PARTITIONS_MAX,
  TEMPORARIES_MAX,
  TOPICS_MAX,
} from "./rules.ts";

const UNTIL_CONSUMED = { "retention.consumed": "true" };
/** With no group, nothing would ever count as consumed. */
const TEMPORARY = { ...UNTIL_CONSUMED, "retention.ms": String(24 * 60 * 60 * 1000) };

/** Each is called once the change is durable. */
export interface TopicHooks {
  /** There may be space to free. */
  discarded(): void;
  purged(topic: Topic): Promise<void>;
  deleted(topic: Topic): void;
}

/** Creates, changes and deletes topics. Changes to one name take turns; others share their syncs. */
export class TopicAdmin implements Topics {
  readonly #context: Context;
  readonly #hooks: TopicHooks;
  readonly #queues = new Map<string, Promise<unknown>>();
  /** What the commits under way will add. */
  readonly #promised = { topics: 0, partitions: 0 };
  /** This run's, with those being made. */
  readonly #temporaries = new Set<string>();
  #nextId: number;

  constructor(context: Context, stored: StoredTopics, hooks: TopicHooks) {
    this.#context = context;
    this.#hooks = hooks;
    this.#nextId = stored.nextId;
    for (const record of stored.records) context.catalog.set(this.#topicOf(record));
  }

  list(): Topic[] {
    return this.#context.catalog.list();
  }

  get(name: string): Topic | undefined {
    return this.#context.catalog.get(name);
  }

  getById(id: number): Topic | undefined {
    return this.#context.catalog.getById(id);
  }

  getByUuid(uuid: string): Topic | undefined {
    return this.#context.catalog.getByUuid(uuid);
  }

  create(name: string, options: CreateTopicOptions = {}): Promise<Topic> {
    return this.#inQueue(name, () => this.#create(name, options));
  }

  async ensure(name: string, options: EnsureTopicOptions = {}): Promise<Topic> {
    const { catalog, settings } = this.#context;
    const known = catalog.get(name);
    if (known) return known;
    if (!settings.autoCreateTopics || isTemporaryTopic(name)) return catalog.require(name);
    const config = options.untilConsumed ? UNTIL_CONSUMED : {};
    return this.#inQueue(name, async () => catalog.get(name) ?? this.#create(name, { config }));
  }

  async createTemporary(): Promise<TemporaryTopic> {
    const { settings } = this.#context;
    if (this.#temporaries.size >= TEMPORARIES_MAX) {
      const message = `A broker holds at most ${TEMPORARIES_MAX} temporary topics. Let each client use one for all its replies.`;
      throw new BrokerError("BROKER_LIMIT_REACHED", message);
    }
    const name = TEMPORARY_PREFIX + Buffer.from(settings.randomBytes(16)).toString("hex");
    this.#temporaries.add(name);
    try {
      await this.#inQueue(name, () => this.#add(name, { partitions: 1, config: TEMPORARY }));
    } catch (error) {
      this.#temporaries.delete(name);
      throw error;
    }
    const ifThere = (error: unknown): void => {
      if (!(error instanceof BrokerError && error.code === "BROKER_UNKNOWN_TOPIC")) throw error;
    };
    return { name, delete: () => this.delete(name).catch(ifThere) };
  }

  /** Those of an earlier run. One that cannot be deleted now must not keep the broker shut. */
  async deleteTemporaries(): Promise<void> {
    const left = this.list().filter(({ name }) => isTemporaryTopic(name));
    await Promise.allSettled(left.map(({ name }) => this.delete(name)));
  }

  configure(
    name: string,
    changes: Readonly<Record<string, string | null>>,
    options: ChangeOptions = {},
  ): Promise<Topic> {
    return this.#inQueue(name, async () => {
      const old = this.#context.catalog.require(name);
      requireKnownSettings(Object.keys(changes));
      const merged = Object.entries({ ...old.config, ...changes });
      const config = Object.fromEntries(
        merged.filter((entry): entry is [string, string] => entry[1] !== null),
      );
      const topic = this.#topicOf({ ...old, config });
      if (options.validateOnly) return topic;
      // Shorter retention is a way out of a full disk.
      await this.#store(topic, old, "freeing");
      this.#hooks.discarded();
      return topic;
    });
  }

  addPartitions(name: string, partitions: number, options: ChangeOptions = {}): Promise<Topic> {
    return this.#inQueue(name, async () => {
      const old = this.#context.catalog.require(name);
      checkPartitions(partitions, old.partitions + 1);
      this.#requireRoom(0, partitions - old.partitions);
      const topic = this.#topicOf({ ...old, partitions });
      return options.validateOnly ? topic : this.#store(topic, old);
    });
  }

  purge(name: string): Promise<void> {
    return this.#inQueue(name, async () => {
      const { engine, catalog } = this.#context;
      const topic = catalog.require(name);
      const { id: topicId, partitions } = topic;
      const trims = Array.from({ length: partitions }, (_, partition) => {
        const { start, end } = engine.offsets({ topicId, partition });
        return start < end ? [{ topicId, partition, offset: end }] : [];
      }).flat();
      await this.#discard(topic, trims);
    });
  }

  trim(name: string, before: readonly Place[]): Promise<(number | BrokerError)[]> {
    return this.#inQueue(name, async () => {
      const { engine, catalog } = this.#context;
      const topic = catalog.require(name);
      if (!topic.settings.expires) {
        const message = `Topic ${name} keeps the last message of each key. Add delete to its cleanup.policy first.`;
        throw new BrokerError("BROKER_INVALID_CONFIG", message);
      }
      const checked = before.map((place) => refusalOr(() => this.#trimAt(topic, place)));
      const trims = checked.filter(
        (one): one is Trim =>
          !(one instanceof BrokerError) && one.offset > engine.offsets(one).start,
      );
      if (trims.length > 0) await this.#discard(topic, trims);
      return checked.map((one) => (one instanceof BrokerError ? one : engine.offsets(one).start));
    });
  }

  delete(name: string): Promise<void> {
    return this.#inQueue(name, async () => {
      const { engine, catalog, arrivals } = this.#context;
      const topic = catalog.require(name);
      const committed = engine.commit({
        state: [topicDeletion(topic)],
        drops: [topic.id],
        reserve: "freeing",
      });
      // At once, since nothing may be written to it behind that commit.
      catalog.remove(topic);
      await committed.catch((error: unknown) => {
        catalog.set(topic);
        throw error;
      });
      this.#temporaries.delete(name);
      arrivals.wakeTopic(topic.id);
      this.#hooks.deleted(topic);
      this.#hooks.discarded();
    });
  }

  #trimAt({ name, id: topicId }: Topic, { partition, offset }: Place): Trim {
    this.#context.catalog.requirePartition(name, partition);
    const { end } = this.#context.engine.offsets({ topicId, partition });
    if (Number.isInteger(offset) && offset >= 0 && offset <= end)
      return { topicId, partition, offset };
    const message = `Partition ${partition} of ${name} cannot start at ${offset}. Give an offset from 0 to ${end}.`;
    throw new BrokerError("BROKER_OFFSET_OUT_OF_RANGE", message);
  }

  async #discard(topic: Topic, trims: readonly Trim[]): Promise<void> {
    const { engine } = this.#context;
    for (const some of inCommits(trims, () => 0, engine.maxCommitBytes)) {
      await engine.commit({ trims: some, reserve: "freeing" });
    }
    await this.#hooks.purged(topic);
    this.#hooks.discarded();
  }

  async #create(name: string, options: CreateTopicOptions): Promise<Topic> {
    checkName(name);
    return this.#add(name, options);
  }

  async #add(name: string, options: CreateTopicOptions): Promise<Topic> {
    const { engine, catalog, settings } = this.#context;
    const { partitions = settings.defaultPartitions, config = {} } = options;
    if (catalog.get(name)) {
      throw new BrokerError(
        "BROKER_TOPIC_EXISTS",
        `Topic ${name} exists already. Use it, or choose another name.`,
      );
    }
    checkPartitions(partitions);
    this.#requireRoom(1, partitions);
    // A repair may have had to give up the counter's last value.
    while (engine.isDropped(this.#nextId)) this.#nextId++;
    const uuid = uuidFrom(settings.randomBytes(16));
    const topic = this.#topicOf({ id: this.#nextId, name, uuid, partitions, config });
    if (options.validateOnly) return topic;
    this.#nextId++;
    return this.#store(topic, undefined);
  }

  async #store(topic: Topic, old: Topic | undefined, reserve?: Reserve): Promise<Topic> {
    const promise = (sign: 1 | -1): void => {
      this.#promised.topics += old ? 0 : sign;
      this.#promised.partitions += sign * (topic.partitions - (old?.partitions ?? 0));
    };
    const state = old ? [topicChange(topic)] : [topicChange(topic), nextIdChange(this.#nextId)];
    promise(1);
    try {
      await this.#context.engine.commit({ state, reserve });
    } finally {
      promise(-1);
    }
    this.#context.catalog.set(topic);
    return topic;
  }

  #topicOf({ id, name, uuid, partitions, config }: TopicRecord): Topic {
    const settings = settingsOf(config, this.#context.settings.maxBatchBytes);
    return Object.freeze({
      id,
      name,
      uuid,
      partitions,
      config: Object.freeze({ ...config }),
      settings,
    });
  }

  #requireRoom(topics: number, partitions: number): void {
    const { catalog } = this.#context;
    const tooMany =
      catalog.size + this.#promised.topics + topics > TOPICS_MAX ||
      catalog.partitions + this.#promised.partitions + partitions > PARTITIONS_MAX;
    if (!tooMany) return;
    const message = `A broker holds at most ${TOPICS_MAX} topics and ${PARTITIONS_MAX} partitions. Delete some first.`;
    throw new BrokerError("BROKER_INVALID_PARTITIONS", message);
  }

  #inQueue<Result>(name: string, change: () => Promise<Result>): Promise<Result> {
    if (this.#context.closed.aborted) return Promise.reject(closedError());
    const result = this.#queues.get(name)?.then(change) ?? change();
    const ended: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#queues.get(name) === ended && this.#queues.delete(name));
    this.#queues.set(name, ended);
    return result;
  }
}
