import { z } from "@hono/zod-openapi";
import { count, nextCursor, time } from "./common.ts";
import { Filter, dryRun } from "./groups.ts";
import { Message } from "./messages.ts";

export const DeathReason = z.enum(["exhausted", "rejected", "expired"]);

export const DeadLetter = z
  .object({
    reason: DeathReason,
    attempts: count,
    error: z.string(),
    diedAt: time,
    message: Message,
  })
  .openapi("DeadLetter");

export const DeadLetterPage = z
  .object({ deadLetters: z.array(DeadLetter), cursor: nextCursor })
  .openapi("DeadLetterPage");

export const DeadLetterCauses = z
  .object({
    causes: z
      .array(z.object({ reason: DeathReason, error: z.string(), count }))
      .describe("Up to 100, the commonest first."),
    others: count,
  })
  .openapi("DeadLetterCauses");

export const DeadLetterChoice = Filter.extend({
  reason: DeathReason.optional(),
  error: z.string().optional().describe("Text that its error contains."),
  key: z.string().optional(),
  partition: count.optional(),
  offset: count.optional(),
  since: z.int().optional(),
  until: z.int().optional(),
  dryRun,
})
  .describe("A dead letter must match all that is given. `{}` chooses every one.")
  .openapi("DeadLetterChoice");

export const Affected = z
  .object({
    matched: count,
    done: count.describe("Fewer after a dry run, or where a partition had no room: ask again."),
  })
  .openapi("Affected");

export type DeadLetter = z.infer<typeof DeadLetter>;
export type DeadLetterPage = z.infer<typeof DeadLetterPage>;
export type DeadLetterCauses = z.infer<typeof DeadLetterCauses>;
export type DeadLetterChoice = z.infer<typeof DeadLetterChoice>;
export type Affected = z.infer<typeof Affected>;
