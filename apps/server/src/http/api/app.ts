import type { HttpBindings } from "@hono/node-server";
import { OpenAPIHono } from "@hono/zod-openapi";
import type { Logger } from "pino";
import { HttpError, answerTo, notFound } from "../problem.ts";
import { type ServerState, brokerOf } from "../state.ts";
import { EventStreams } from "./event-streams.ts";
import { pageOf } from "./segment-page.ts";
import { StorageFeed } from "./storage-feed.ts";
import { getStorage, watchStorage } from "./storage-routes.ts";
import { storageOf } from "./storage-view.ts";

/** For hono's typed client: `hc<Api>(origin)`. */
export type Api = ReturnType<typeof createApi>;

// oxlint-disable-next-line typescript/explicit-function-return-type -- Inferred, it is the contract.
export function createApi(state: () => ServerState, logger: Logger) {
  const streams = new EventStreams(logger);
  const storageFeed = new StorageFeed(state);

  const api = new OpenAPIHono<{ Bindings: HttpBindings }>({
    defaultHook(result) {
      if (result.success) return;
      const faults = result.error.issues.map(
        ({ path, message }) => `${path.join(".")} is wrong; ${message}.`,
      );
      throw new HttpError("HTTP_INVALID_REQUEST", [...new Set(faults)].join(" "));
    },
  });
  api.notFound((c) => notFound(c.req.path));
  api.onError((error, c) => answerTo(error, c.req.path, logger));
  api.doc31("/api/v1/openapi.json", { openapi: "3.1.0", info: { title: "Varve", version: "1" } });

  return api
    .openapi(getStorage, async (c) => {
      const { from, limit } = c.req.valid("query");
      const broker = brokerOf(state());
      const stats = broker.stats();
      const storage = storageOf(stats);
      return c.json({ ...storage, ...(await pageOf(stats, broker.topics, from, limit)) }, 200);
    })
    .openapi(watchStorage, (c) => streams.respond(c.env.outgoing, storageFeed.watch()));
}
