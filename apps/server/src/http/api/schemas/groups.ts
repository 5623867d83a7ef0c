import { z } from "@hono/zod-openapi";
import { GroupKind, Place, count, nextCursor, time } from "./common.ts";

export const PendingMessage = z
  .object({
    ...Place.shape,
    state: z
      .enum(["ready", "leased", "held", "retrying", "blocked"])
      .describe("`held`: by an open transaction. `blocked`: behind an earlier one with its key."),
    attempts: count.describe("Those that have failed."),
    lastError: z.string().nullable(),
    until: time.nullable().describe("When its lease ends, or its retry is due."),
    member: z.string().nullable(),
  })
  .openapi("PendingMessage");

export const PendingPage = z
  .object({ pending: z.array(PendingMessage), cursor: nextCursor })
  .openapi("PendingPage");

export const GroupSummary = z
  .object({
    topic: z.string(),
    group: z.string(),
    kind: GroupKind,
    lag: count,
    lagMs: z
      .number()
      .nullable()
      .describe("The age of its oldest unfinished message. Known for the 100 that lag most."),
    stuck: z.union([PendingMessage, z.null()]).describe("Its message that has failed most often."),
    members: count,
    pending: count,
    leased: count,
    retrying: count,
    deadLetters: count,
    paused: z.boolean(),
    stalled: z.boolean().describe("A partition has as many pending messages as it may."),
    ephemeral: z.boolean(),
  })
  .openapi("GroupSummary");

export const GroupPage = z
  .object({ groups: z.array(GroupSummary), total: count.describe("Of those that match.") })
  .openapi("GroupPage");

export const LagPoint = z
  .object({ time, lag: count, lagMs: z.number().nullable() })
  .openapi("LagPoint");

const history = z.array(LagPoint).describe("Oldest first. Kept for the 200 groups that lag most.");

export const Filter = z.strictObject({
  tags: z.array(z.string()).optional(),
  selector: z.string().optional().describe("A JMS selector over the headers."),
});

export const SubscriptionSettings = z
  .strictObject({
    ordered: z.enum(["none", "key", "partition"]),
    filter: Filter,
    retries: count,
    backoffMs: z.array(count),
    expired: z.enum(["drop", "dead-letter"]),
    maxPending: count,
  })
  .openapi("SubscriptionSettings");

const progress = z.object({
  partition: count,
  offset: count.describe("Every message before this one is finished."),
  end: count,
  lag: count,
});
const MOST_BEHIND = "Up to 1,000: those that lag most, in order of number.";

export const Subscription = z
  .object({
    ...GroupSummary.omit({ members: true }).shape,
    blocked: count,
    acknowledged: count,
    filtered: count,
    expired: count,
    skipped: count.describe("Taken by retention or a purge before it read them."),
    settings: SubscriptionSettings,
    members: z
      .array(z.object({ label: z.string(), joinedAt: time, leased: count }))
      .describe("Up to 1,000."),
    partitions: z
      .array(progress.extend({ pending: count, stalled: z.boolean() }))
      .describe(MOST_BEHIND),
    history,
  })
  .openapi("Subscription");

export const OffsetGroup = z
  .object({
    topic: z.string(),
    group: z.string(),
    lag: count,
    lagMs: z.number().describe("The age of its oldest unread message."),
    state: z
      .enum(["empty", "joining", "syncing", "stable"])
      .describe("`joining` and `syncing` are the two halves of a rebalance."),
    generation: count,
    protocol: z.string().nullable().describe("How its members assign partitions, such as `range`."),
    members: z
      .array(
        z.object({
          memberId: z.string(),
          instanceId: z.string().nullable().describe("A static member's."),
          clientId: z.string(),
          host: z.string(),
          joinedAt: time,
          partitions: z.array(z.int()).describe("Those of this topic that it was last given."),
        }),
      )
      .describe("Those that read this topic."),
    partitions: z.array(progress.extend({ skipped: count })).describe(MOST_BEHIND),
    history,
  })
  .openapi("OffsetGroup");

export const StartAt = z
  .union(
    [
      z.enum(["earliest", "latest"]),
      z.strictObject({ time: z.int() }),
      z.strictObject({ offsets: z.array(Place).max(10_000) }),
    ],
    { error: 'give "earliest", "latest", {"time":…} or {"offsets":[{"partition":…,"offset":…}]}' },
  )
  .openapi("StartAt");

export const dryRun = z.boolean().optional().describe("Say what would happen, and change nothing.");

export const Reset = z.strictObject({ to: StartAt, dryRun }).openapi("Reset");

export const ResetResult = z
  .object({ moves: z.array(z.object({ partition: count, from: count, to: count, end: count })) })
  .openapi("ResetResult");

export type PendingMessage = z.infer<typeof PendingMessage>;
export type PendingPage = z.infer<typeof PendingPage>;
export type GroupSummary = z.infer<typeof GroupSummary>;
export type GroupPage = z.infer<typeof GroupPage>;
export type LagPoint = z.infer<typeof LagPoint>;
export type SubscriptionSettings = z.infer<typeof SubscriptionSettings>;
export type Subscription = z.infer<typeof Subscription>;
export type OffsetGroup = z.infer<typeof OffsetGroup>;
export type StartAt = z.infer<typeof StartAt>;
export type ResetResult = z.infer<typeof ResetResult>;
