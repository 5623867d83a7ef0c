import { z } from "@hono/zod-openapi";

export const count = z.int().nonnegative();
export const position = count.describe("Counts bytes in the commit log.");
export const time = z.number().describe("Milliseconds since the Unix epoch.");
export const nextCursor = z
  .string()
  .nullable()
  .describe("Asks for the next page. A page may be short, or empty, and still not be the last.");

export const Problem = z
  .object({
    title: z.string(),
    status: z.int(),
    code: z.string().describe("Stable, for programs."),
    detail: z.string().describe("The cause and the cure, for people."),
  })
  .openapi("Problem");

export const Place = z.strictObject({ partition: count, offset: count }).openapi("Place");

export const GroupKind = z
  .enum(["subscription", "offsets"])
  .describe("A subscription acknowledges each message. The other kind commits offsets.");

/** A whole number in a path or a query. `Number` alone would take "", "0x10" and "1e3". */
export function whole(
  least = 0,
  most = Number.MAX_SAFE_INTEGER,
): z.ZodType<number, string | number> {
  const error = `give a whole number from ${least} to ${most}`;
  const digits = (given: string | number): number =>
    /^-?\d+$/.test(String(given)) ? Number(given) : Number.NaN;
  return z.preprocess(digits, z.int({ error }).min(least, { error }).max(most, { error }));
}

export const moment = whole(-Number.MAX_SAFE_INTEGER).describe(
  "Milliseconds since the Unix epoch.",
);

export const TopicPath = z.object({ topic: z.string() });
export const GroupPath = TopicPath.extend({ group: z.string().describe("Percent-encoded.") });

export const CursorQuery = z.object({
  limit: whole(1, 1000).default(100),
  cursor: z.string().max(4096).optional().describe("From the page before."),
});

export const SkipQuery = z.object({
  limit: whole(1, 1000).default(100),
  skip: whole().default(0).describe("How many to pass over."),
});

export type Problem = z.infer<typeof Problem>;
export type Place = z.infer<typeof Place>;
export type GroupKind = z.infer<typeof GroupKind>;
