import { z } from "@hono/zod-openapi";
import { Place, count, time, whole } from "./common.ts";

export const Content = z
  .object({
    encoding: z.enum(["utf8", "base64"]),
    data: z.string().describe("JSON stays text here, so that none of its numbers is rounded."),
    sizeBytes: count.describe("Of the whole."),
    truncated: z.boolean(),
  })
  .openapi("Content");

const content = z.union([Content, z.null()]);

export const Contents = z.object({
  key: content,
  value: content,
  headers: z.array(z.object({ key: z.string(), value: content })),
  headerCount: count.describe("A preview may list fewer."),
});

export const Message = z
  .object({
    id: z.string().describe("Its topic's id, partition and offset, like 3-0-1042."),
    topic: z.string(),
    ...Place.shape,
    timestamp: time,
    ...Contents.shape,
  })
  .openapi("Message");

export const previewBytes = whole(0, 64 * 1024)
  .default(1024)
  .describe("How much of each value to show.");

export const MessagePage = z
  .object({
    messages: z.array(Message).describe("Oldest first."),
    older: z.string().nullable().describe("The `cursor` of the page before, if there is one."),
    newer: z.string().nullable().describe("The `cursor` of the page after, if there is one."),
    partitions: count.describe("How many were looked at: one, or the first 64."),
  })
  .openapi("MessagePage");

export const TailEvent = z
  .object({
    messages: z.array(Message).describe("Oldest first."),
    skipped: count.describe("The offsets since the last event that this one leaves out."),
  })
  .openapi("TailEvent");

export const NewMessage = z
  .strictObject({
    value: z
      .unknown()
      .optional()
      .describe("A string is stored as its text, null as no value, and other JSON as written."),
    valueBase64: z.base64().optional().describe("Instead of `value`."),
    key: z.string().nullable().optional(),
    keyBase64: z.base64().optional().describe("Instead of `key`."),
    headers: z.record(z.string(), z.string().nullable()).optional(),
    partition: count.optional(),
    timestamp: z.int().optional(),
    tag: z.string().optional(),
    priority: count.optional(),
    expiresAt: count.optional(),
    ttlMs: count.optional(),
    deliverAt: count.optional(),
    delayMs: count.optional(),
    delayLevel: count.optional(),
    timerId: z.string().optional(),
    everyMs: count.optional(),
    cron: z.string().optional(),
    timeZone: z.string().optional(),
    times: count.optional(),
    dedupeId: z.string().optional(),
    dedupeWindowMs: count.optional(),
  })
  .openapi("NewMessage");

export const Sent = z
  .object({
    id: z.string(),
    ...Place.shape,
    scheduled: z.boolean().describe("Then its place is in `__varve_delay`."),
    duplicate: z.boolean().describe("Nothing was stored: this is the first with that `dedupeId`."),
  })
  .openapi("Sent");

export type Content = z.infer<typeof Content>;
export type Contents = z.infer<typeof Contents>;
export type Message = z.infer<typeof Message>;
export type MessagePage = z.infer<typeof MessagePage>;
export type TailEvent = z.infer<typeof TailEvent>;
export type NewMessage = z.infer<typeof NewMessage>;
export type Sent = z.infer<typeof Sent>;
