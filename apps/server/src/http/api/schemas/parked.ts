// Timers and transactions: the messages that are not yet in their topics.

import { z } from "@hono/zod-openapi";
import { count, nextCursor, time } from "./common.ts";
import { Contents } from "./messages.ts";

export const Timer = z
  .object({
    topic: z.string(),
    handle: z.string().describe("Names this run of this timer."),
    timerId: z.string().nullable(),
    dueAt: time,
    scheduledAt: time,
    everyMs: count.nullable(),
    cron: z.string().nullable(),
    timeZone: z.string().nullable(),
    times: count.nullable().describe("The runs that are left, if they are limited."),
    ...Contents.shape,
  })
  .openapi("Timer");

export const TimerPage = z
  .object({
    timers: z.array(Timer).describe("The soonest first."),
    cursor: nextCursor,
    total: count,
    paused: z.boolean().describe("After a restore, none fires until they are resumed."),
  })
  .openapi("TimerPage");

export const TimerName = z
  .union([z.strictObject({ handle: z.string() }), z.strictObject({ timerId: z.string() })], {
    error: 'give {"timerId":…} or {"handle":…}',
  })
  .openapi("TimerName");

export const Transaction = z
  .object({
    producer: z.string(),
    id: z.string(),
    preparedAt: time,
    ageMs: z.number(),
    checks: count,
    unresolved: z.boolean().describe("No check brought an outcome. It waits for an operator."),
    topics: z.array(z.string()),
    acknowledgedTopics: z.array(z.string()),
    messages: count,
    acknowledgements: count,
  })
  .openapi("Transaction");

export const TransactionPage = z
  .object({
    transactions: z.array(Transaction),
    cursor: nextCursor,
    open: count.describe("In the broker; for a user with the role `client`, in this page."),
    unresolved: count,
  })
  .openapi("TransactionPage");

export const HalfMessage = z
  .object({ topic: z.string(), ...Contents.shape })
  .openapi("HalfMessage");

export const TransactionContents = z
  .object({
    state: z.enum(["open", "committed", "rolled-back"]),
    messages: z.array(HalfMessage).describe("Of an open one. Up to 100."),
    messageCount: count,
  })
  .openapi("TransactionContents");

export const KafkaTransaction = z
  .object({
    transactionalId: z.string(),
    producerId: count,
    epoch: count,
    startedAt: time,
    ageMs: count,
    timeoutMs: count,
    partitions: count,
    topics: z.array(z.string()).describe("Up to 20."),
    groups: z.array(z.string()).describe("Those whose offsets it may commit."),
    heldBack: count.describe("The offsets that readers of what is committed wait for."),
  })
  .openapi("KafkaTransaction");

export const KafkaTransactions = z
  .object({ transactions: z.array(KafkaTransaction) })
  .openapi("KafkaTransactions");

export type KafkaTransaction = z.infer<typeof KafkaTransaction>;
export type KafkaTransactions = z.infer<typeof KafkaTransactions>;
export type Timer = z.infer<typeof Timer>;
export type TimerPage = z.infer<typeof TimerPage>;
export type TimerName = z.infer<typeof TimerName>;
export type Transaction = z.infer<typeof Transaction>;
export type TransactionPage = z.infer<typeof TransactionPage>;
export type HalfMessage = z.infer<typeof HalfMessage>;
export type TransactionContents = z.infer<typeof TransactionContents>;
