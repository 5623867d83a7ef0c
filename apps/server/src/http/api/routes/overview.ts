import { createRoute, z } from "@hono/zod-openapi";
import type { Broker } from "@varve/broker";
import { every } from "../event-streams.ts";
import { answers, nulled, router, streams } from "../route.ts";
import { SkipQuery, moment } from "../schemas/common.ts";
import { ConnectionPage, Overview } from "../schemas/overview.ts";
import type { Services } from "../services.ts";

const PAUSE_MS = 1000;

const getOverview = createRoute({
  operationId: "getOverview",
  method: "get",
  path: "/api/v1/overview",
  summary: "Rates, latency, lag and disk with their history, and what needs attention",
  request: {
    query: z.object({
      after: moment.optional().describe("Leave out the history up to this time."),
    }),
  },
  responses: answers(Overview),
});

const watchOverview = createRoute({
  operationId: "watchOverview",
  method: "get",
  path: "/api/v1/overview/events",
  summary: "The same, every second",
  responses: streams(Overview),
});

const listConnections = createRoute({
  operationId: "listConnections",
  method: "get",
  path: "/api/v1/connections",
  summary: "The connections of Kafka, SDK and STOMP clients, oldest first",
  request: { query: SkipQuery },
  responses: answers(ConnectionPage),
});

// oxlint-disable-next-line typescript/explicit-function-return-type -- Inferred, it is the contract.
export function overviewRoutes({ connections, logins, streams }: Services) {
  const overviewOf = async ({ inspect }: Broker, after = -Infinity): Promise<Overview> => {
    const { now, counts, attention, ...rest } = await inspect.status();
    const history = inspect.history().filter(({ time }) => time > after);
    return {
      now: nulled(now),
      ...nulled(rest),
      counts: { ...counts, connections: connections().length },
      attention: attention.map(nulled),
      history: history.map(nulled),
    };
  };

  return router()
    .openapi(getOverview, async (c) =>
      c.json(await overviewOf(c.var.broker, c.req.valid("query").after), 200),
    )
    .openapi(watchOverview, (c) => {
      c.var.principal.require("observe");
      let sent: number | undefined;
      const events = every(PAUSE_MS, logins.watch(c), async () => {
        const overview = await overviewOf(c.var.broker, sent);
        sent = overview.history.at(-1)?.time ?? sent;
        return overview;
      });
      return streams.respond(c.env.outgoing, events);
    })
    .openapi(listConnections, (c) => {
      c.var.principal.require("observe");
      const { skip, limit } = c.req.valid("query");
      const all = connections();
      const page = all.slice(skip, skip + limit).map(nulled);
      return c.json({ connections: page, total: all.length }, 200);
    });
}
