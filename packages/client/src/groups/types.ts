import type { TopicName } from "../topics/define.ts";
import type { Duration, Message, Moment } from "../types.ts";

/** Subscriptions, each named by its topic and its group. */
export interface Groups {
  /** By topic and then group. Consumers without a group are among them, under made-up names. */
  list(topic?: TopicName): Promise<Group[]>;
  describe(topic: TopicName, group: string): Promise<GroupDetails>;
  /** Does what the first `consume` would, without consuming. Doing it again changes nothing. */
  create(topic: TopicName, group: string, options?: SubscribeOptions): Promise<Group>;
  /** Replaces the settings given. `ordered` can change only while no message is pending. */
  configure(topic: TopicName, group: string, changes: GroupChanges): Promise<Group>;
  /** The messages that it has taken up and not finished, by partition and offset. */
  pending(topic: TopicName, group: string, page?: Paging): Promise<PageOf<PendingMessage>>;
  /** Ends a pending message's back-off or lease. False if it is not pending, is blocked, or is held. */
  retryNow(topic: TopicName, group: string, place: Place): Promise<boolean>;
  /** Makes a pending message a dead letter, which frees its key. False if it is not pending, or is held. */
  setAside(topic: TopicName, group: string, place: Place): Promise<boolean>;
  /** Delivers no more. The messages that consumers have can still be answered. */
  pause(topic: TopicName, group: string): Promise<void>;
  resume(topic: TopicName, group: string): Promise<void>;
  /** Moves it back or ahead. Its pending messages in the partitions that move are forgotten. */
  seek(topic: TopicName, group: string, to: StartAt, options?: DryRun): Promise<Move[]>;
  /** With its dead letters. Its consumers end with `CLIENT_UNKNOWN_SUBSCRIPTION`. */
  delete(topic: TopicName, group: string): Promise<void>;

  /** By partition and offset. A page may be short, or empty, and still not be the last. */
  deadLetters(
    topic: TopicName,
    group: string,
    options?: DeadLetterFilter & Paging,
  ): Promise<PageOf<DeadLetter>>;
  /** The dead letters counted by reason and error, the commonest first. */
  deadLetterCauses(topic: TopicName, group: string): Promise<DeadLetterCauses>;
  /** Gives dead letters back to this group alone, as far as `maxPending` allows. No deadline. */
  redrive(topic: TopicName, group: string, options?: DeadLetterFilter & DryRun): Promise<Affected>;
  /** Deletes dead letters. No deadline. */
  discard(topic: TopicName, group: string, options?: DeadLetterFilter & DryRun): Promise<Affected>;
}

/** An end of the topic, the first message stamped at a time or later, or an offset in each partition. */
export type StartAt = "earliest" | "latest" | Date | (string & {}) | readonly Place[];

export interface Place {
  readonly partition: number;
  readonly offset: number;
}

/** What a group remembers. A setting that is left out stays as it is. */
export interface GroupOptions {
  /** One message at a time, in order, for each key or each partition. Default `none`. */
  readonly ordered?: "none" | "key" | "partition" | undefined;
  /** Only messages with one of these tags. */
  readonly tags?: readonly string[] | undefined;
  /** Only messages whose headers pass this JMS selector. */
  readonly selector?: string | undefined;
  /** How often a message is delivered again before it is dead. Default 16. */
  readonly retries?: number | undefined;
  /** The wait before each retry; the last stands for all after it. Default 10 s to 2 h. */
  readonly backoff?: Duration | readonly Duration[] | undefined;
  /** What becomes of an expired message. Default `drop`. */
  readonly expired?: "drop" | "dead-letter" | undefined;
  /** With this many messages unfinished, a partition takes up no more. Default 10,000. */
  readonly maxPending?: number | undefined;
}

export interface SubscribeOptions extends GroupOptions {
  /** For a new group only. Default `earliest`, and `latest` without a group. */
  readonly from?: StartAt | undefined;
}

export interface GroupChanges extends Omit<GroupOptions, "tags" | "selector"> {
  /** `null` removes it. */
  readonly tags?: readonly string[] | null | undefined;
  readonly selector?: string | null | undefined;
}

export interface GroupSettings {
  readonly ordered: "none" | "key" | "partition";
  readonly tags: readonly string[] | undefined;
  readonly selector: string | undefined;
  readonly retries: number;
  /** In milliseconds. */
  readonly backoff: readonly number[];
  readonly expired: "drop" | "dead-letter";
  readonly maxPending: number;
}

export interface GroupCounts {
  /** Messages that it has yet to look at, and the pending ones. */
  readonly lag: number;
  /** Taken up and not finished: the next three, and those that are ready to be leased. */
  readonly pending: number;
  readonly leased: number;
  readonly retrying: number;
  /** Behind an earlier message with the same key. */
  readonly blocked: number;
  // Since the group was created.
  readonly acknowledged: number;
  readonly filtered: number;
  readonly expired: number;
  /** Taken by retention or a purge before it read them, or unreadable. */
  readonly skipped: number;
}

export interface Group extends GroupCounts {
  readonly topic: string;
  readonly group: string;
  readonly ephemeral: boolean;
  readonly paused: boolean;
  /** A partition has reached `maxPending`, or the broker its own limit. */
  readonly stalled: boolean;
  readonly settings: GroupSettings;
  readonly members: number;
  readonly deadLetters: number;
}

export interface GroupDetails extends Omit<Group, "members"> {
  readonly members: readonly {
    readonly label: string;
    readonly joinedAt: number;
    readonly leased: number;
  }[];
  readonly partitions: readonly PartitionProgress[];
  /** The age, by its timestamp, of the oldest unfinished message. */
  readonly lagMs: number;
  /** The pending message that has failed most often. */
  readonly stuck: PendingMessage | undefined;
}

/** Every message before its `offset` is finished. */
export interface PartitionProgress extends Place, GroupCounts {
  readonly end: number;
  readonly stalled: boolean;
}

export interface PendingMessage extends Place {
  /** `held`: an open transaction would acknowledge it. */
  readonly state: "ready" | "leased" | "held" | "retrying" | "blocked";
  /** Those that have failed. */
  readonly attempts: number;
  readonly lastError: string | undefined;
  /** When its lease ends, or its retry is due. */
  readonly until: number | undefined;
  /** The label of the member that has it. */
  readonly member: string | undefined;
}

export interface DryRun {
  /** Say what would happen, and change nothing. */
  readonly dryRun?: boolean | undefined;
}

export interface Move {
  readonly partition: number;
  readonly from: number;
  readonly to: number;
  readonly end: number;
}

export interface Paging {
  /** Up to 1,000. Default 100. */
  readonly limit?: number | undefined;
  /** From the page before. */
  readonly cursor?: string | undefined;
}

export interface PageOf<Item> {
  readonly items: Item[];
  /** Undefined on the last page. */
  readonly cursor: string | undefined;
}

export type DeathReason = "exhausted" | "rejected" | "expired";

/** The message as it was, at the place where it was. Its value is bytes, since it may not decode. */
export interface DeadLetter extends Message {
  readonly reason: DeathReason;
  readonly attempts: number;
  readonly error: string;
  readonly diedAt: number;
}

/** A dead letter must match all that is given. */
export interface DeadLetterFilter extends Pick<GroupOptions, "tags" | "selector"> {
  readonly reason?: DeathReason | undefined;
  /** Text that its error contains. */
  readonly error?: string | undefined;
  readonly key?: Uint8Array | string | undefined;
  readonly partition?: number | undefined;
  readonly offset?: number | undefined;
  /** Bounds on when it died, both inclusive. */
  readonly since?: Moment | undefined;
  readonly until?: Moment | undefined;
}

export interface DeadLetterCauses {
  /** Up to 100. */
  readonly causes: readonly {
    readonly reason: DeathReason;
    readonly error: string;
    readonly count: number;
  }[];
  /** Dead letters with other causes. */
  readonly others: number;
}

export interface Affected {
  readonly matched: number;
  /** Fewer than `matched` after a dry run, or where a partition had no room: call again later. */
  readonly done: number;
}
