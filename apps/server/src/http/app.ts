import type { IncomingMessage, ServerResponse } from "node:http";
import { type HttpBindings, getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { BUILT_CONSOLE, consoleFiles } from "./console.ts";
import { knownHostsOnly, ownPagesOnly, readsOnly, safeHeaders } from "./guards.ts";
import { lazily } from "./lazily.ts";
import { Logins } from "./logins.ts";
import type { HttpOptions } from "./options.ts";
import { probes } from "./probes.ts";
import { HttpError, answerTo, notFound } from "./problem.ts";
import { guardedUpgrades } from "./upgrades.ts";

export interface Handlers {
  readonly request: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  readonly upgrade: ((request: IncomingMessage, head: Buffer) => void) | undefined;
}

export function createHandlers(options: HttpOptions): Handlers {
  const { host, allowedHosts = [], webSockets, logger } = options;
  const request = getRequestListener(createApp(options).fetch, {
    // The process may be someone else's, with a broker embedded in it.
    overrideGlobalObjects: false,
    errorHandler: () =>
      new HttpError(
        "HTTP_INVALID_REQUEST",
        "The request's Host header or path is malformed; check the URL.",
      ).toResponse(),
  });
  const upgrade = webSockets && guardedUpgrades(webSockets, [host, ...allowedHosts], logger);
  return { request, upgrade };
}

function createApp(options: HttpOptions): Hono<{ Bindings: HttpBindings }> {
  const { host, logger, state, allowedHosts = [], consoleDir = BUILT_CONSOLE } = options;
  const { connections = (): [] => [] } = options;
  const logins = new Logins(state);
  // A broker that is only asked for its health needs neither these libraries nor the schemas.
  const api = lazily(async () =>
    (await import("./api/app.ts")).createApi({ state, connections, logins }, logger),
  );
  const metrics = lazily(() => import("./metrics.ts"));

  return (
    new Hono<{ Bindings: HttpBindings }>()
      .use(safeHeaders)
      // Ahead of the host check: a supervisor probes by whatever name it has for this machine.
      .route("/", probes(state))
      .use(knownHostsOnly([host, ...allowedHosts]))
      .all("/api/*", ownPagesOnly, async (c) => (await api()).fetch(c.req.raw, c.env))
      .use(readsOnly)
      .get("/metrics", ownPagesOnly, async (c) => {
        const { broker } = await logins.require(c);
        return (await metrics()).scrape(broker, connections().length);
      })
      .get("*", consoleFiles(consoleDir))
      .notFound((c) => notFound(c.req.path))
      .onError((error, c) => answerTo(error, c.req.path, logger))
  );
}
