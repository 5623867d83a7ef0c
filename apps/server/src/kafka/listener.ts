import { once } from "node:events";
import type { AddressInfo, Socket } from "node:net";
import type { Broker } from "@varve/broker";
import type { ConnectionInfo, ConnectionList } from "../connections.ts";
import { Acceptor } from "../net/acceptor.ts";
import type { Certificates } from "../tls/certificates.ts";
import { Connection, type Shared } from "./connection.ts";
import type { Endpoint } from "./handlers/handler.ts";
import { DEFAULT_LIMITS, type KafkaLimits } from "./limits.ts";
import { BufferPool } from "./transport/buffer-pool.ts";
import { RequestBudget } from "./transport/request-budget.ts";

export interface KafkaOptions {
  /** While it is a promise, as during recovery, connections are accepted and wait unread. */
  readonly broker: Broker | Promise<Broker>;
  readonly host: string;
  /** 0 takes a free one. */
  readonly port: number;
  /** Where Metadata sends clients. The default is `host` or, for a wildcard, the address they came to. */
  readonly advertisedHost?: string | undefined;
  readonly advertisedPort?: number | undefined;
  /** With these, the port speaks only TLS. */
  readonly certificates?: Certificates | undefined;
  readonly limits?: Partial<KafkaLimits>;
  /** False reads through `data` events, as on a Node whose sockets cannot read in place. */
  readonly readInPlace?: boolean;
  /** What operators are shown. The default is this listener's own. */
  readonly connections?: ConnectionList;
  readonly logger: Shared["logger"];
}

export interface KafkaListener {
  readonly address: Endpoint;
  connections(): ConnectionInfo[];
  /** Stops accepting, answers what is in flight within `closeTimeoutMs`, and ends every connection. */
  close(): Promise<void>;
}

const MAX_POOLED_BYTES = 128 * 1024 * 1024;
const SWEEPS_PER_TRIM = 3;
const WILDCARDS = new Set(["0.0.0.0", "::"]);

/** Serves the Kafka protocol. Resolves once the port is bound, and rejects with the system's error. */
export async function listenKafka(options: KafkaOptions): Promise<KafkaListener> {
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const acceptor = new Acceptor(options.certificates, limits, options.logger, "Kafka");
  const { server } = acceptor;
  await once(server.listen({ host: options.host, port: options.port, backlog: 4096 }), "listening");
  return new Listener(acceptor, options, limits);
}

class Listener implements KafkaListener {
  readonly address: Endpoint;

  readonly #acceptor: Acceptor;
  readonly #options: KafkaOptions;
  readonly #shared: Shared;
  readonly #wildcard: boolean;
  readonly #sweeper: NodeJS.Timeout;
  readonly #connections = new Set<Connection>();
  /** Accepted before the broker opened. */
  readonly #waiting = new Set<Socket>();
  #broker: Broker | undefined;
  #refused = 0;
  #sweeps = 0;
  #closing: Promise<void> | undefined;

  constructor(acceptor: Acceptor, options: KafkaOptions, limits: KafkaLimits) {
    const { logger } = options;
    const { server } = acceptor;
    const bound = server.address() as AddressInfo;
    this.address = { host: options.host, port: bound.port };
    this.#wildcard = WILDCARDS.has(bound.address);
    this.#acceptor = acceptor;
    this.#options = options;
    this.#shared = {
      limits,
      logger,
      pool: new BufferPool(MAX_POOLED_BYTES),
      budget: new RequestBudget(limits.totalRequestBytes, limits.totalRequests),
      replyTotals: { unwrittenBytes: 0 },
      readInPlace: options.readInPlace ?? true,
      connections: options.connections ?? (() => this.connections()),
    };

    // One timer for all connections costs a request nothing, where one each would be reset by it.
    const shortestMs = Math.min(
      limits.idleTimeoutMs,
      limits.requestTimeoutMs,
      limits.replyTimeoutMs,
      limits.loginTimeoutMs,
    );
    this.#sweeper = setInterval(() => this.#sweep(), shortestMs / 10).unref();
    acceptor.onSocket((socket) => this.#accept(socket));
    server.on("drop", () => this.#refused++);
    server.on("error", (err) => logger.error({ err }, "Could not accept a Kafka connection"));
    Promise.resolve(options.broker).then(
      (broker) => this.#open(broker),
      // Whoever opened the broker reports why that failed.
      () => this.close(),
    );
  }

  connections(): ConnectionInfo[] {
    return Array.from(this.#connections, (connection) => connection.describe());
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    const unbound = this.#acceptor.close();
    clearInterval(this.#sweeper);
    for (const socket of this.#waiting) socket.destroy();
    this.#waiting.clear();
    const connections = [...this.#connections];
    for (const connection of connections) connection.shutDown();
    const deadline = setTimeout(() => {
      for (const connection of connections) connection.destroy();
    }, this.#shared.limits.closeTimeoutMs);
    await Promise.all([unbound, ...connections.map((connection) => connection.closed)]);
    clearTimeout(deadline);
  }

  #open(broker: Broker): void {
    this.#broker = broker;
    for (const socket of this.#waiting) if (!socket.destroyed) this.#serve(socket, broker);
    this.#waiting.clear();
  }

  #accept(socket: Socket): void {
    if (this.#connections.size + this.#waiting.size >= this.#shared.limits.connections) {
      this.#refused++;
      socket.destroy();
    } else if (this.#broker) {
      this.#serve(socket, this.#broker);
    } else {
      this.#waiting.add(socket.on("error", () => this.#waiting.delete(socket)));
    }
  }

  #serve(socket: Socket, broker: Broker): void {
    const connection = new Connection(socket, broker, this.#endpointFor(socket), this.#shared);
    this.#connections.add(connection);
    void connection.closed.then(() => this.#connections.delete(connection));
  }

  #endpointFor(socket: Socket): Endpoint {
    const { advertisedHost, advertisedPort } = this.#options;
    const reached = this.#wildcard
      ? socket.localAddress?.replace(/^::ffff:(?=\d+\.)/, "")
      : undefined;
    return {
      host: advertisedHost ?? reached ?? this.address.host,
      port: advertisedPort ?? this.address.port,
    };
  }

  #sweep(): void {
    const { pool, logger, limits } = this.#shared;
    const now = performance.now();
    for (const connection of this.#connections) connection.enforceTimeouts(now);
    if (++this.#sweeps % SWEEPS_PER_TRIM === 0) pool.trim();
    if (this.#refused === 0) return;
    const details = { refused: this.#refused, limit: limits.connections };
    logger.warn(
      details,
      "Refused Kafka connections over the limit; look for a client that leaks them",
    );
    this.#refused = 0;
  }
}
