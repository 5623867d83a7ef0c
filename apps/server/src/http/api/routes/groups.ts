import { createRoute, z } from "@hono/zod-openapi";
import { offsetGroupOf, requireOffsetGroup, summaryOf } from "../group-view.ts";
import { DONE, answers, router, takes } from "../route.ts";
import { GroupPath, SkipQuery } from "../schemas/common.ts";
import { GroupPage, OffsetGroup, Reset, ResetResult } from "../schemas/groups.ts";

const path = "/api/v1/topics/{topic}/offsets/{group}";

const listGroups = createRoute({
  operationId: "listGroups",
  method: "get",
  path: "/api/v1/groups",
  summary: "Subscriptions, and groups that commit offsets, with their lag",
  request: {
    query: SkipQuery.extend({
      topic: z.string().optional(),
      q: z.string().default("").describe("Text that its name or its topic's contains."),
      sort: z.enum(["name", "lag", "deadLetters"]).default("name").describe("Numbers descend."),
    }),
  },
  responses: answers(GroupPage),
});

const getOffsets = createRoute({
  operationId: "getOffsets",
  method: "get",
  path,
  summary: "A group that commits offsets, with its members",
  request: { params: GroupPath },
  responses: answers(OffsetGroup),
});

const resetOffsets = createRoute({
  operationId: "resetOffsets",
  method: "post",
  path: `${path}/reset`,
  summary: "Move a group's offsets",
  description: "Refused while the group has members, whose next commit would undo it.",
  request: { params: GroupPath, body: takes(Reset) },
  responses: answers(ResetResult),
});

const forgetOffsets = createRoute({
  operationId: "forgetOffsets",
  method: "delete",
  path,
  summary: "Forget a group's offsets, so that retention no longer waits for it",
  description: "Refused while a member of the group reads the topic.",
  request: { params: GroupPath },
  responses: DONE,
});

// oxlint-disable-next-line typescript/explicit-function-return-type -- Inferred, it is the contract.
export function groupRoutes() {
  return router()
    .openapi(listGroups, async (c) => {
      const { topic, q, sort, skip, limit } = c.req.valid("query");
      const wanted = q.toLowerCase();
      const all = (await c.var.broker.inspect.groups(topic)).filter((each) =>
        [each.group, each.topic].some((name) => name.toLowerCase().includes(wanted)),
      );
      if (sort !== "name") all.sort((a, b) => b[sort] - a[sort]);
      const groups = all.slice(skip, skip + limit).map(summaryOf);
      return c.json({ groups, total: all.length }, 200);
    })
    .openapi(getOffsets, async (c) => {
      const { topic, group } = c.req.valid("param");
      return c.json(await offsetGroupOf(c.var.broker, topic, group), 200);
    })
    .openapi(resetOffsets, async (c) => {
      const { topic, group } = c.req.valid("param");
      const { to, dryRun } = c.req.valid("json");
      const { broker } = c.var;
      await requireOffsetGroup(broker, topic, group);
      return c.json({ moves: await broker.groups.reset(group, topic, to, { dryRun }) }, 200);
    })
    .openapi(forgetOffsets, async (c) => {
      const { topic, group } = c.req.valid("param");
      await requireOffsetGroup(c.var.broker, topic, group);
      await c.var.broker.groups.forget(group, topic);
      return c.body(null, 204);
    });
}
