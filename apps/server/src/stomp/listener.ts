import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { ConnectionInfo } from "../connections.ts";
import { Acceptor } from "../net/acceptor.ts";
import type { Certificates } from "../tls/certificates.ts";
import { Connection, type Shared } from "./connection.ts";
import { DEFAULT_LIMITS, type StompLimits } from "./limits.ts";
import { Budget } from "./transport/budget.ts";
import { type Link, tcpLink } from "./transport/link.ts";
import type { Upgrader } from "./transport/websocket.ts";

export interface StompOptions extends Pick<Shared, "broker" | "logger"> {
  readonly host: string;
  /** 0 takes a free one. */
  readonly port: number;
  /** With these, the port speaks only TLS. */
  readonly certificates?: Certificates | undefined;
  readonly limits?: Partial<StompLimits>;
}

export interface StompListener {
  readonly address: { readonly host: string; readonly port: number };
  /** What its connections hold in memory. */
  readonly heldBytes: number;
  connections(): ConnectionInfo[];
  /** Takes over a request for a WebSocket. The caller has checked where it comes from. */
  readonly upgrade: (request: IncomingMessage, head: Buffer) => Promise<void>;
  /** Stops accepting, answers what is under way within `closeTimeoutMs`, and ends every connection. */
  close(): Promise<void>;
}

const WARN_INTERVAL_MS = 10_000;

/** Serves STOMP. Resolves once the port is bound, and rejects with the system's error. */
export async function listenStomp(options: StompOptions): Promise<StompListener> {
  const { host, port, broker, logger } = options;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const budget = new Budget(limits.totalBytes);
  const shared = { broker, logger, limits, budget, clientIds: new Set<string>() };
  const connections = new Set<Connection>();
  let upgrader: Promise<Upgrader> | undefined;
  let closing: Promise<unknown> | undefined;
  let warnedAt = -Infinity;

  const warnOfLimit = (): void => {
    if (performance.now() - warnedAt < WARN_INTERVAL_MS) return;
    warnedAt = performance.now();
    const message = "Refusing STOMP connections over the limit; look for a client that leaks them";
    logger.warn({ limit: limits.connections }, message);
  };
  const accept = (link: Link): void => {
    const full = connections.size >= limits.connections;
    if (full) warnOfLimit();
    if (full || closing || link.socket.destroyed) return void link.socket.destroy();
    const connection = new Connection(link, shared);
    connections.add(connection);
    void connection.closed.then(() => connections.delete(connection));
  };

  const acceptor = new Acceptor(options.certificates, limits, logger, "STOMP");
  const { server } = acceptor;
  acceptor.onSocket((socket) => accept(tcpLink(socket)));
  await once(server.listen({ host, port, backlog: 4096 }), "listening");
  server.on("drop", warnOfLimit);
  server.on("error", (err) => logger.error({ err }, "Could not accept a STOMP connection"));

  return {
    address: { host, port: (server.address() as AddressInfo).port },
    get heldBytes(): number {
      return budget.bytes;
    },
    connections: () => Array.from(connections, (connection) => connection.describe()),
    async upgrade(request, head): Promise<void> {
      // Loading the library would lengthen every start.
      upgrader ??= import("./transport/websocket.ts").then((loaded) => loaded.upgrader(limits));
      (await upgrader)(request, head, accept);
    },
    async close(): Promise<void> {
      closing ??= Promise.all([acceptor.close(), ...Array.from(connections, (one) => one.closed)]);
      for (const connection of connections) connection.shutDown();
      await closing;
    },
  };
}
