import { createRoute, z } from "@hono/zod-openapi";
import { deadLetterOf, shareOf } from "../messages/preview.ts";
import { answers, router, takes } from "../route.ts";
import { CursorQuery, GroupPath, moment, whole } from "../schemas/common.ts";
import {
  Affected,
  DeadLetterCauses,
  DeadLetterChoice,
  DeadLetterPage,
  DeathReason,
} from "../schemas/dead-letters.ts";
import { previewBytes } from "../schemas/messages.ts";
import type { Services } from "../services.ts";

const path = "/api/v1/topics/{topic}/subscriptions/{group}/dead-letters";

const listDeadLetters = createRoute({
  operationId: "listDeadLetters",
  method: "get",
  path,
  summary: "A subscription's dead letters, by partition and offset",
  request: {
    params: GroupPath,
    query: CursorQuery.extend({
      limit: whole(1, 200).default(50),
      reason: DeathReason.optional(),
      error: z.string().optional().describe("Text that its error contains."),
      key: z.string().optional(),
      since: moment.optional(),
      until: moment.optional(),
      previewBytes,
    }),
  },
  responses: answers(DeadLetterPage),
});

const listCauses = createRoute({
  operationId: "listCauses",
  method: "get",
  path: `${path}/causes`,
  summary: "The dead letters counted by their error",
  request: { params: GroupPath },
  responses: answers(DeadLetterCauses),
});

const redrive = createRoute({
  operationId: "redrive",
  method: "post",
  path: `${path}/redrive`,
  summary: "Give dead letters back to this subscription alone",
  request: { params: GroupPath, body: takes(DeadLetterChoice) },
  responses: answers(Affected),
});

const discard = createRoute({
  operationId: "discard",
  method: "post",
  path: `${path}/discard`,
  summary: "Delete dead letters",
  request: { params: GroupPath, body: takes(DeadLetterChoice) },
  responses: answers(Affected),
});

// oxlint-disable-next-line typescript/explicit-function-return-type -- Inferred, it is the contract.
export function deadLetterRoutes({ reading }: Services) {
  return router()
    .openapi(listDeadLetters, async (c) => {
      const { topic, group } = c.req.valid("param");
      const { previewBytes, ...options } = c.req.valid("query");
      const { items, cursor = null } = await reading(() =>
        c.var.broker.subscriptions.deadLetters(topic, group, options),
      );
      const bytes = shareOf(previewBytes, items.length);
      return c.json({ deadLetters: items.map((one) => deadLetterOf(one, bytes)), cursor }, 200);
    })
    .openapi(listCauses, async (c) => {
      const { topic, group } = c.req.valid("param");
      const { causes, others } = await c.var.broker.subscriptions.deadLetterCauses(topic, group);
      return c.json({ causes: [...causes], others }, 200);
    })
    .openapi(redrive, async (c) => {
      const { topic, group } = c.req.valid("param");
      c.env.incoming.setTimeout(0);
      return c.json(
        await c.var.broker.subscriptions.redrive(topic, group, c.req.valid("json")),
        200,
      );
    })
    .openapi(discard, async (c) => {
      const { topic, group } = c.req.valid("param");
      c.env.incoming.setTimeout(0);
      return c.json(
        await c.var.broker.subscriptions.discard(topic, group, c.req.valid("json")),
        200,
      );
    });
}
