import { createRoute, z } from "@hono/zod-openapi";
import { HttpError } from "../../problem.ts";
import { contentsOf, deadLetterOf, shareOf, timerOf } from "../messages/preview.ts";
import { storyOf } from "../messages/story.ts";
import { answers, router } from "../route.ts";
import { CursorQuery, moment, whole } from "../schemas/common.ts";
import { previewBytes } from "../schemas/messages.ts";
import { Found, Parked, type Story } from "../schemas/search.ts";
import type { Services } from "../services.ts";

const Wanted = z.object({
  key: z.string().describe("The whole key, or the whole value of a topic's indexed header."),
  encoding: z.enum(["utf8", "base64"]).default("utf8").describe("Of `key`."),
  topic: z.string().optional().describe("Default: every topic."),
  previewBytes,
});

const search = createRoute({
  operationId: "search",
  method: "get",
  path: "/api/v1/search",
  summary: "The messages that have a key, each with its story",
  request: {
    query: Wanted.extend({
      since: moment.optional(),
      until: moment.optional(),
      limit: whole(1, 100).default(20),
      cursor: CursorQuery.shape.cursor,
    }),
  },
  responses: answers(Found),
});

const searchParked = createRoute({
  operationId: "searchParked",
  method: "get",
  path: "/api/v1/search/parked",
  summary: "The timers, half messages and dead letters that have a key",
  request: { query: Wanted },
  responses: answers(Parked),
});

// oxlint-disable-next-line typescript/explicit-function-return-type -- Inferred, it is the contract.
export function searchRoutes({ reading }: Services) {
  return router()
    .openapi(search, async (c) => {
      const { key, encoding, previewBytes, ...options } = c.req.valid("query");
      const { broker } = c.var;
      const page = await reading(async () => {
        const { messages, cursor = null } = await broker.find(keyOf(key, encoding), options);
        const hits: Story[] = [];
        for (const message of messages) {
          const story = await storyOf(broker, message, shareOf(previewBytes, messages.length));
          if (story) hits.push(story);
        }
        return { hits, cursor };
      });
      return c.json(page, 200);
    })
    .openapi(searchParked, async (c) => {
      const { key, encoding, topic, previewBytes } = c.req.valid("query");
      const { timers, halfMessages, deadLetters, complete } = await reading(() =>
        c.var.broker.inspect.parked(keyOf(key, encoding), topic),
      );
      const bytes = shareOf(previewBytes, timers.length + halfMessages.length + deadLetters.length);
      const parked: Parked = {
        timers: timers.map((timer) => timerOf(timer, bytes)),
        halfMessages: halfMessages.map((half) => ({ ...half, ...contentsOf(half, bytes) })),
        deadLetters: deadLetters.map((one) => ({ ...deadLetterOf(one, bytes), group: one.group })),
        complete,
      };
      return c.json(parked, 200);
    });
}

/** Decoding passes over what is not base64, and the search would be for another key. */
function keyOf(text: string, encoding: "utf8" | "base64"): Buffer {
  if (encoding === "utf8" || /^[\w+/-]*={0,2}$/.test(text)) return Buffer.from(text, encoding);
  throw new HttpError("HTTP_INVALID_REQUEST", "key is wrong; give base64, with each + as %2B.");
}
