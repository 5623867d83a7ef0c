import { createRoute, z } from "@hono/zod-openapi";
import { PROBLEM_JSON } from "../problem.ts";
import { MAX_STREAMS } from "./event-streams.ts";
import { Problem, StorageEvent, StoragePage } from "./schemas.ts";

const problem = { [PROBLEM_JSON]: { schema: Problem } };

function whole(most: number, otherwise: number): z.ZodDefault<z.ZodCoercedNumber> {
  const error = `give a whole number from 0 to ${most}`;
  return z.coerce.number({ error }).int().min(0).max(most).default(otherwise);
}

export const getStorage = createRoute({
  operationId: "getStorage",
  method: "get",
  path: "/api/v1/storage",
  summary: "The engine's facts, and a page of its segment files",
  request: {
    query: z.object({
      from: whole(Number.MAX_SAFE_INTEGER, 0).describe(
        "Start with the segment that holds this position, or else the next one.",
      ),
      limit: whole(10_000, 1000).describe("The most segments to list."),
    }),
  },
  responses: {
    200: { description: "As of now.", content: { "application/json": { schema: StoragePage } } },
    400: { description: "A parameter is wrong.", content: problem },
    503: { description: "The broker is recovering or shutting down.", content: problem },
  },
});

export const watchStorage = createRoute({
  operationId: "watchStorage",
  method: "get",
  path: "/api/v1/storage/events",
  summary: "The same, live",
  description:
    "An event at least every 2 s, and at most four a second, during recovery too. The first " +
    "`ready` event lists every segment, and later ones only the difference. A slow reader " +
    "gets fewer events, and misses no difference.",
  responses: {
    200: {
      description: "Server-sent events. The schema is that of each one's data.",
      content: { "text/event-stream": { schema: StorageEvent } },
    },
    503: { description: `${MAX_STREAMS} streams are already open.`, content: problem },
  },
});
