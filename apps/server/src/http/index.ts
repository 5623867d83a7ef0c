import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type HttpBindings, getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { Logger } from "pino";
import type { Api } from "./api/types.ts";
import { BUILT_CONSOLE, consoleFiles } from "./console.ts";
import { knownHostsOnly, readsOnly, safeHeaders } from "./guards.ts";
import { probes } from "./probes.ts";
import { HttpError, answerTo, notFound } from "./problem.ts";
import type { ServerState } from "./state.ts";

export type { RecoveryProgress, ServerState } from "./state.ts";

const MAX_CONNECTIONS = 256;
/** A connection that moves no bytes for this long is closed, such as a stream that nobody reads. */
const IDLE_MS = 30_000;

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
}

export interface HttpListener {
  readonly address: { readonly host: string; readonly port: number };
  /** Stops listening and ends every connection. */
  close(): Promise<void>;
}

/** Serves the probes, the API and the console. Rejects with the system's error if it cannot listen. */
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
  const server = createServer(
    { headersTimeout: IDLE_MS, requestTimeout: IDLE_MS },
    (request, response) => void listener(request, response),
  );
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = IDLE_MS;
  await once(server.listen(options.port, options.host), "listening");
  server.on("error", (err) => options.logger.warn({ err }, "An HTTP connection was not accepted"));

  const { address, port } = server.address() as AddressInfo;
  let closed: Promise<unknown> | undefined;
  return {
    address: { host: address, port },
    async close() {
      closed ??= once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

function createApp(options: HttpOptions): Hono<{ Bindings: HttpBindings }> {
  const { host, logger, state, allowedHosts = [], consoleDir = BUILT_CONSOLE } = options;
  // Loading the OpenAPI libraries and building the schemas would lengthen every start.
  let api: Promise<Api> | undefined;
  const loadApi = async (): Promise<Api> => (await import("./api/app.ts")).createApi(state, logger);

  return (
    new Hono<{ Bindings: HttpBindings }>()
      .use(safeHeaders, readsOnly)
      // Ahead of the host check: a supervisor probes by whatever name it has for this machine.
      .route("/", probes(state))
      .use(knownHostsOnly([host, ...allowedHosts]))
      .all("/api/*", async (c) => (await (api ??= loadApi())).fetch(c.req.raw, c.env))
      .get("*", consoleFiles(consoleDir))
      .notFound((c) => notFound(c.req.path))
      .onError((error, c) => answerTo(error, c.req.path, logger))
  );
}
