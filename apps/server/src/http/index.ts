import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { Logger } from "pino";
import type { ServerState } from "./state.ts";

export type { RecoveryProgress, ServerState } from "./state.ts";

export interface HttpOptions {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly logger: Logger;
  /** Asked at each request, so it must be cheap. */
  readonly state: () => ServerState;
  /** Names that requests may be addressed to, besides `host`, `localhost` and IP addresses. */
  readonly allowedHosts?: readonly string[];
}

export interface HttpListener {
  readonly address: { readonly host: string; readonly port: number };
  /** Stops listening and ends every connection. */
  close(): Promise<void>;
}

/** Serves the probes, the API and the console. Rejects with the system's error if it cannot listen. */
export async function listenHttp(options: HttpOptions): Promise<HttpListener> {
  const app = new Hono().get("/healthz", (c) => c.json({ status: "alive" }));
  const listener = getRequestListener(app.fetch);
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(options.port, options.host), "listening");
  const { address, port } = server.address() as AddressInfo;
  return {
    address: { host: address, port },
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
