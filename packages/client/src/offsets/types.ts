import type { DryRun, Move, StartAt } from "../groups/types.ts";
import type { TopicName } from "../topics/define.ts";

/** Looks after the groups that commit offsets. For subscriptions there is `groups`. */
export interface OffsetGroups {
  /** By topic and then name. */
  list(topic?: TopicName): Promise<OffsetGroup[]>;
  /** Nothing, if the group neither reads the topic nor has offsets in it. */
  describe(topic: TopicName, group: string): Promise<OffsetGroupDetails | undefined>;
  /** Commits on the group's behalf, which creates it. Refused while it has members. */
  reset(topic: TopicName, group: string, to: StartAt, options?: DryRun): Promise<Move[]>;
  /** So that retention no longer waits for it. Refused while a member reads the topic. */
  forget(topic: TopicName, group: string): Promise<void>;
}

export interface OffsetGroup {
  readonly topic: string;
  readonly group: string;
  /** Those that read this topic. */
  readonly members: number;
  /** Over the partitions in which it has committed. */
  readonly lag: number;
}

export interface OffsetGroupDetails extends Omit<OffsetGroup, "members"> {
  /** `joining` and `syncing` are the two halves of a rebalance. */
  readonly state: "empty" | "joining" | "syncing" | "stable";
  readonly generation: number;
  /** How its members assign partitions, such as `range`. */
  readonly protocol: string | undefined;
  readonly members: readonly {
    readonly memberId: string;
    /** A static member's. */
    readonly instanceId: string | undefined;
    readonly clientId: string;
    readonly host: string;
    readonly joinedAt: number;
    readonly partitions: readonly number[];
  }[];
  readonly partitions: readonly Readonly<
    Record<"partition" | "offset" | "end" | "lag" | "skipped", number>
  >[];
}
