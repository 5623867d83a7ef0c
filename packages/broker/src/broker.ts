import type { Backup } from "@varve/store";
import type { Context } from "./context.ts";
import type { Engine, PartitionId } from "./engine/engine.ts";
import { closedError, invalidArgument } from "./errors.ts";
import type { Progress } from "./events.ts";
import { GroupOffsets } from "./groups/offsets.ts";
import { Arrivals } from "./messages/arrivals.ts";
import { fetch } from "./messages/fetch.ts";
import { find, messageById, offsetAtTime, offsetOfMaxTime } from "./messages/look-up.ts";
import { produce } from "./messages/produce.ts";
import { read } from "./messages/read.ts";
import { send } from "./messages/send.ts";
import type { BrokerSettings } from "./options.ts";
import { Cleaner } from "./retention/cleaner.ts";
import { loadTimers } from "./timers.ts";
import { TopicAdmin } from "./topics/admin.ts";
import { Catalog } from "./topics/catalog.ts";
import { loadTopics, type StoredTopics } from "./topics/records.ts";
import type * as Api from "./types.ts";

/** Joins the parts. What each call does is in the module that it calls. */
export class RunningBroker implements Api.Broker {
  readonly id: string;
  readonly topics: Api.Topics;
  readonly groups: GroupOffsets;
  readonly timers: Api.Timers;
  readonly #context: Context;
  readonly #cleaner: Cleaner;
  readonly #closed = new AbortController();
  /** The sends that wait for their topic to be created. Later ones to it queue behind them. */
  readonly #creating = new Map<string, { readonly created: Promise<unknown>; waiting: number }>();
  #sends = 0;
  #closing: Promise<void> | undefined;

  static async open(engine: Engine, settings: BrokerSettings): Promise<Api.Broker> {
    return new RunningBroker(engine, settings, await loadTopics(engine), await loadTimers(engine));
  }

  private constructor(
    engine: Engine,
    settings: BrokerSettings,
    topics: StoredTopics,
    timers: Api.Timers,
  ) {
    this.#context = {
      engine,
      settings: {
        ...settings,
        maxBatchBytes: Math.min(settings.maxBatchBytes, engine.maxBatchBytes),
      },
      catalog: new Catalog(),
      arrivals: new Arrivals(settings.clock),
      closed: this.#closed.signal,
    };
    this.id = Buffer.from(engine.id, "hex").toString("base64url");
    this.topics = new TopicAdmin(this.#context, topics, () => this.#cleaner.soon());
    this.groups = new GroupOffsets(this.#context);
    this.timers = timers;
    this.#cleaner = new Cleaner(this.#context, this.groups);
  }

  get recovering(): Progress | undefined {
    return this.#context.engine.recovering;
  }

  produce(batches: readonly Api.ProduceBatch[]): Promise<Api.ProduceOutcome[]> {
    if (this.#closing) return Promise.resolve(batches.map(() => ({ error: closedError() })));
    return produce(this.#context, batches);
  }

  fetch(request: Api.FetchRequest): Promise<Api.FetchResult> {
    return fetch(this.#context, request);
  }

  async send(name: string, messages: readonly Api.OutgoingMessage[]): Promise<Api.MessageId[]> {
    if (this.#closing) throw closedError();
    if (!Array.isArray(messages as unknown))
      throw invalidArgument("messages", typeof messages, "an array");
    const turn = this.#sends++;
    if (!this.#creating.has(name) && !this.topics.get(name)) {
      this.#creating.set(name, { created: this.topics.ensure(name), waiting: 0 });
    }
    const creating = this.#creating.get(name);
    if (creating) {
      creating.waiting++;
      try {
        await creating.created;
      } finally {
        if (--creating.waiting === 0) this.#creating.delete(name);
      }
    }
    return send(this.#context, this.#context.catalog.require(name), messages, turn);
  }

  read(topic: string, options: Api.ReadOptions = {}): AsyncIterableIterator<Api.Message> {
    return read(this.#context, topic, options);
  }

  find(key: Uint8Array | string, options: Api.FindOptions = {}): Promise<Api.Found> {
    return find(this.#context, key, options);
  }

  message(id: Api.MessageId): Promise<Api.Message | undefined> {
    return messageById(this.#context, id);
  }

  offsets(topic: string, partition: number): Api.Offsets {
    const { start, end } = this.#context.engine.offsets(this.#idOf(topic, partition));
    return { start, end };
  }

  async offsetAtTime(
    topic: string,
    partition: number,
    time: number,
  ): Promise<Api.TimedOffset | undefined> {
    return offsetAtTime(this.#context, this.#idOf(topic, partition), time);
  }

  async offsetOfMaxTime(topic: string, partition: number): Promise<Api.TimedOffset | undefined> {
    return offsetOfMaxTime(this.#context, this.#idOf(topic, partition));
  }

  cleanUp(): Promise<void> {
    return this.#cleaner.run();
  }

  backUp(directory: string): Promise<Backup> {
    return this.#context.engine.backUp(directory);
  }

  stats(): Api.BrokerStats {
    const { catalog, engine } = this.#context;
    return { topics: catalog.size, partitions: catalog.partitions, engine: engine.stats() };
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #idOf(topic: string, partition: number): PartitionId {
    return { topicId: this.#context.catalog.requirePartition(topic, partition).id, partition };
  }

  async #close(): Promise<void> {
    this.#closed.abort(closedError());
    this.#context.arrivals.wakeAll();
    await Promise.allSettled([...this.#creating.values()].map(({ created }) => created));
    // Together, since a cleanup may be waiting for a rebuild that only the engine's close ends.
    await Promise.all([this.#cleaner.stop(), this.#context.engine.close()]);
  }
}
