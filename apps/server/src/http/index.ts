import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type HttpBindings, getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { Logger } from "pino";
import type { ConnectionList } from "../connections.ts";
import type { Certificates } from "../tls/certificates.ts";
import { boundedServer } from "./connections.ts";
import { BUILT_CONSOLE, consoleFiles } from "./console.ts";
import { knownHostsOnly, ownPagesOnly, readsOnly, safeHeaders } from "./guards.ts";
import { Logins } from "./logins.ts";
import { probes } from "./probes.ts";
import { HttpError, answerTo, notFound } from "./problem.ts";
import type { ServerState } from "./state.ts";
import { guardedUpgrades, type WebSockets } from "./upgrades.ts";

export type { RecoveryProgress, ServerState } from "./state.ts";

const HISTORY_INTERVAL_MS = 5000;

export interface HttpOptions {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly logger: Logger;
  /** Asked at each request, so it must be cheap. */
  readonly state: () => ServerState;
  /** Names that requests may be addressed to, besides `host`, `localhost` and IP addresses. */
  readonly allowedHosts?: readonly string[];
  /** The console's built files. The default is where the workspace builds them. */
  readonly consoleDir?: string;
  /** With these it speaks HTTPS. */
  readonly certificates?: Certificates | undefined;
  readonly connections?: ConnectionList;
  /** Takes the WebSockets, on whatever path. */
  readonly webSockets?: WebSockets;
}

export interface HttpListener {
  readonly address: { readonly host: string; readonly port: number };
  /** Stops listening and ends every connection. */
  close(): Promise<void>;
}

/** Serves the probes, the API, the metrics and the console. Rejects if it cannot listen. */
export async function listenHttp(options: HttpOptions): Promise<HttpListener> {
  const listener = getRequestListener(createApp(options).fetch, {
    // The process may be someone else's, with a broker embedded in it.
    overrideGlobalObjects: false,
    errorHandler: () =>
      new HttpError(
        "HTTP_INVALID_REQUEST",
        "The request's Host header or path is malformed; check the URL.",
      ).toResponse(),
  });
  const { host, allowedHosts = [], webSockets, logger } = options;
  const sockets = boundedServer(
    (request, response) => void listener(request, response),
    options.certificates,
    webSockets && guardedUpgrades(webSockets, [host, ...allowedHosts], logger),
  );
  const { server } = sockets;
  await once(server.listen(options.port, options.host), "listening");
  server.on("error", (err) => options.logger.warn({ err }, "An HTTP connection was not accepted"));

  const recording = setInterval(() => void record(options), HISTORY_INTERVAL_MS).unref();

  const { address, port } = server.address() as AddressInfo;
  return {
    address: { host: address, port },
    close() {
      clearInterval(recording);
      return sockets.close();
    },
  };
}

/** Whether or not anyone is watching: the charts are wanted after the trouble has begun. */
async function record({ state, logger }: HttpOptions): Promise<void> {
  try {
    const now = state();
    if (now.status === "ready") await now.broker.inspect.record();
  } catch (err) {
    logger.debug({ err }, "A point of the history was not taken");
  }
}

function createApp(options: HttpOptions): Hono<{ Bindings: HttpBindings }> {
  const { host, logger, state, allowedHosts = [], consoleDir = BUILT_CONSOLE } = options;
  const { connections = (): [] => [] } = options;
  const logins = new Logins(state);
  // Loading these libraries and building the schemas would lengthen every start.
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

function lazily<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return () => (loading ??= load());
}
