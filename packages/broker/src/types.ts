import type { BatchLease, EngineStats } from "./engine/engine.ts";
import type { BrokerError } from "./errors.ts";
import type { TopicConfig, TopicSettings } from "./topics/config.ts";

/** A running broker: what the server's adapters call, and what an embedding program holds. */
export interface Broker extends AsyncDisposable {
  /** Random, chosen once for the stored data: 22 characters, as Kafka's cluster ids are. */
  readonly id: string;
  readonly topics: Topics;

  /**
   * Checks ready-made batches and stores the good ones in one commit, in the order of the calls.
   * Resolves, one outcome for each, once they are durable; it never rejects. Leave the bytes
   * unchanged until then.
   */
  produce(batches: readonly ProduceBatch[]): Promise<ProduceOutcome[]>;
  /** Whole batches from several partitions, waiting for them if asked to. Release the result. */
  fetch(request: FetchRequest): Promise<FetchResult>;

  /** Stores messages, creating the topic if allowed, and resolves once they are durable. */
  send(topic: string, messages: readonly OutgoingMessage[]): Promise<MessageId[]>;
  /** One partition's messages in order, decoded. They are the caller's to keep. */
  read(topic: string, options?: ReadOptions): AsyncIterableIterator<Message>;

  offsets(topic: string, partition: number): Offsets;
  /** The first message with a timestamp of `time` or later. */
  offsetAtTime(topic: string, partition: number, time: number): Promise<TimedOffset | undefined>;
  /** The first message that has the partition's greatest timestamp. */
  offsetOfMaxTime(topic: string, partition: number): Promise<TimedOffset | undefined>;

  stats(): BrokerStats;
  /** Ends waiting fetches, finishes the sends already made, and closes the engine. */
  close(): Promise<void>;
}

export interface Topics {
  /** By name. */
  list(): Topic[];
  get(name: string): Topic | undefined;
  getByUuid(uuid: string): Topic | undefined;
  create(name: string, options?: CreateTopicOptions): Promise<Topic>;
  /** The topic, created with the defaults if it is missing and `autoCreateTopics` allows. */
  ensure(name: string): Promise<Topic>;
}

export interface Topic {
  readonly name: string;
  /** The engine's number for it. Never reused. */
  readonly id: number;
  /** What Kafka clients call the topic id, in the 8-4-4-4-12 form. */
  readonly uuid: string;
  readonly partitions: number;
  /** The settings that were given, under Kafka's names. */
  readonly config: TopicConfig;
  /** Every setting, parsed, with the defaults filled in. */
  readonly settings: TopicSettings;
}

export interface CreateTopicOptions {
  readonly partitions?: number;
  readonly config?: TopicConfig;
  /** Check everything, and create nothing. */
  readonly validateOnly?: boolean;
}

export interface ProduceBatch {
  readonly topic: string;
  readonly partition: number;
  /** Exactly one Kafka v2 record batch. */
  readonly bytes: Uint8Array;
}

export type ProduceOutcome =
  | { readonly error: BrokerError }
  | { readonly error?: undefined; readonly baseOffset: number; readonly startOffset: number };

export interface FetchRequest {
  readonly partitions: readonly FetchPartition[];
  /** Over all partitions. The first batch found is returned even if it exceeds both limits. */
  readonly maxBytes: number;
  /** Wait, up to `maxWaitMs`, until there is this much or a partition has an error. Default 1. */
  readonly minBytes?: number;
  /** Default 0. */
  readonly maxWaitMs?: number;
  /** Ends the wait early, with whatever there is. */
  readonly signal?: AbortSignal;
}

export interface FetchPartition {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  readonly maxBytes: number;
}

export interface FetchResult extends Disposable {
  /** One for each partition asked for, in that order. */
  readonly partitions: readonly FetchedPartition[];
  /** Ends the validity of every batch. May be called more than once. */
  release(): void;
}

export interface FetchedPartition extends Pick<BatchLease, "batches" | "sizeBytes"> {
  readonly error: BrokerError | undefined;
  /** Missing only when the partition does not exist. */
  readonly offsets: Offsets | undefined;
}

export interface Offsets {
  /** The first offset still kept. */
  readonly start: number;
  /** The offset after the last visible message: Kafka's high watermark. */
  readonly end: number;
}

export interface TimedOffset {
  readonly offset: number;
  readonly timestamp: number;
}

export interface OutgoingMessage {
  readonly value: Uint8Array | string | null;
  readonly key?: Uint8Array | string | null;
  readonly headers?: Readonly<Record<string, Uint8Array | string | null>>;
  /** The default follows from the key, as with Kafka's clients. */
  readonly partition?: number;
  readonly timestamp?: number;
}

export interface MessageId {
  readonly topicId: number;
  readonly partition: number;
  readonly offset: number;
}

export interface Message extends MessageId {
  readonly topic: string;
  readonly timestamp: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: readonly { readonly key: string; readonly value: Buffer | null }[];
}

export interface ReadOptions {
  /** Default 0. */
  readonly partition?: number;
  /** Default `earliest`. */
  readonly from?: number | "earliest" | "latest";
  /** Wait for more at the end, until the signal aborts or the broker closes. */
  readonly follow?: boolean;
  readonly signal?: AbortSignal;
}

export interface BrokerStats {
  readonly topics: number;
  readonly partitions: number;
  readonly engine: EngineStats;
}
