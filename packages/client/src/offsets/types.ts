import type { DryRun, Move, StartAt } from "../groups/types.ts";
import type { TopicName } from "../topics/define.ts";

/** Looks after the groups that commit offsets. For subscriptions there is `groups`. */
export interface OffsetGroups {
  /** By topic and then name. */
  list(topic?: TopicName): Promise<OffsetGroup[]>;
  /** Commits on the group's behalf, which creates it. A consumer that is running commits over it. */
  reset(topic: TopicName, group: string, to: StartAt, options?: DryRun): Promise<Move[]>;
  /** So that retention no longer waits for it. */
  forget(topic: TopicName, group: string): Promise<void>;
}

export interface OffsetGroup {
  readonly topic: string;
  readonly group: string;
  readonly lag: number;
}
