import type { Broker, BrokerOptions } from "@varve/broker";
import type { Logger } from "pino";
import { openConfiguredBroker } from "./broker.ts";
import { fromProgram, resolveSettings } from "./config/resolve.ts";
import type { ServerConfig, Settings } from "./config/settings.ts";
import type { ConnectionInfo } from "./connections.ts";
import { ServerError, codeOf, messageOf } from "./errors.ts";
import { mustFindUsers, secure } from "./exposure.ts";
import { type ServerState, listenHttp } from "./http/index.ts";
import { listenKafka } from "./kafka/index.ts";
import { createLogger } from "./log.ts";
import { listenStomp } from "./stomp/index.ts";
import { readSecret } from "./text/secret.ts";
import { Certificates } from "./tls/certificates.ts";

export interface Server extends AsyncDisposable {
  /** `HOST:PORT` of the Kafka protocol, with the port that was really taken. */
  readonly address: string;
  /** `HOST:PORT` of STOMP over TCP. Over WebSocket it is on the port of `url`. */
  readonly stompAddress: string;
  /** `http://HOST:PORT` of the console and the health checks; `https` with a certificate. */
  readonly url: string;
  /** For use in this process, without a socket and without a login. */
  readonly broker: Broker;
  /** Reads the certificate's files again. False if there are none, or the old one had to stay. */
  reloadCertificate(): Promise<boolean>;
  /** Answers the sends already received, closes the log, and frees the ports. */
  close(): Promise<void>;
}

export interface StartOptions {
  /** Default: JSON on stderr, at `logLevel`. */
  readonly logger?: Logger;
  /** Gives up a start that is still recovering. */
  readonly signal?: AbortSignal;
  /** The broker's clock, for timers, leases and retention. Sockets keep the real one. */
  readonly clock?: BrokerOptions["clock"];
}

/**
 * Starts a broker and its listeners, and resolves once it is ready. The ports are taken first, so
 * that health checks are answered during a long recovery, and a port in use leaves no file behind;
 * but a port that other machines can reach is not taken until it is known to be safe.
 */
export async function startServer(
  config: ServerConfig = {},
  options: StartOptions = {},
): Promise<Server> {
  return startWith(resolveSettings([fromProgram(config)]), options);
}

export async function startWith(settings: Settings, options: StartOptions): Promise<Server> {
  const { host, port, httpPort, advertisedHost, adminPasswordFile, tlsCert, tlsKey } = settings;
  const { logger = createLogger(settings.logLevel), signal, clock } = options;

  let state: ServerState = { status: "recovering" };
  // In the order of closing: the broker outlives its clients, and the health checks outlive both.
  const order = ["kafka", "stomp", "broker", "http", "tls"] as const;
  const parts: Partial<Record<(typeof order)[number], { close(): Promise<void> }>> = {};
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    state = { status: "closing" };
    return (closing ??= closeInTurn(order.map((name) => parts[name])));
  };

  const adminPassword = adminPasswordFile && (await readSecret(adminPasswordFile));
  const open = async (): Promise<Broker> => {
    const broker = await openConfiguredBroker(settings, {
      logger,
      signal,
      clock,
      onProgress(progress) {
        if (state.status === "recovering") state = { status: "recovering", progress };
      },
    });
    parts.broker = broker;
    await secure(broker, settings, adminPassword, logger);
    return broker;
  };

  try {
    let certificates: Certificates | undefined;
    if (tlsCert && tlsKey) {
      parts.tls = certificates = await Certificates.open({ cert: tlsCert, key: tlsKey }, logger);
    }
    const openedFirst = mustFindUsers(settings) ? await open() : undefined;

    let admitClients: (broker: Broker) => void = () => {};
    const opened = new Promise<Broker>((resolve) => (admitClients = resolve));
    const listeners: { connections(): ConnectionInfo[] }[] = [];
    const connections = (): ConnectionInfo[] =>
      listeners.flatMap((one) => one.connections()).sort((a, b) => a.connectedAt - b.connectedAt);
    const common = { host, certificates, logger };
    const kafkaOptions = { ...common, broker: opened, port, advertisedHost, connections };
    const kafka = await listenKafka(kafkaOptions).catch(explainListenFailure(host, port, "--port"));
    parts.kafka = kafka;

    const stomp = await listenStomp({
      ...common,
      port: settings.stompPort,
      broker: () => (state.status === "ready" ? state.broker : undefined),
    }).catch(explainListenFailure(host, settings.stompPort, "--stomp-port"));
    parts.stomp = stomp;
    listeners.push(kafka, stomp);

    const allowedHosts = advertisedHost === undefined ? [] : [advertisedHost];
    const httpOptions = {
      ...common,
      port: httpPort,
      allowedHosts,
      connections,
      webSockets: { origins: settings.stompOrigins ?? [], accept: stomp.upgrade },
      state: () => currently(state),
    };
    const http = await listenHttp(httpOptions).catch(
      explainListenFailure(host, httpPort, "--http-port"),
    );
    parts.http = http;

    const broker = openedFirst ?? (await open());
    state = { status: "ready", broker };
    admitClients(broker);

    const address = hostAndPort(kafka.address);
    const url = `${certificates ? "https" : "http"}://${hostAndPort(http.address)}`;
    if (broker.timers.paused) logger.warn({ code: "timers-paused" }, timersPaused(address));
    const reloadCertificate = async (): Promise<boolean> => (await certificates?.reload()) ?? false;
    const stompAddress = hostAndPort(stomp.address);
    return {
      address,
      stompAddress,
      url,
      broker,
      reloadCertificate,
      close,
      [Symbol.asyncDispose]: close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A broker that finds an index damaged rebuilds it while it runs, and is not ready meanwhile. */
function currently(state: ServerState): ServerState {
  const progress = state.status === "ready" && state.broker.recovering;
  return progress ? { status: "recovering", progress } : state;
}

function timersPaused(address: string): string {
  return (
    "Timers are paused: this data was restored from a backup, and some may have fired since it " +
    `was taken. To let them fire, run: varve timers resume --server ${address}`
  );
}

/** One part that fails to close does not leave the others open. */
async function closeInTurn(
  parts: readonly ({ close(): Promise<void> } | undefined)[],
): Promise<void> {
  const failures: unknown[] = [];
  for (const part of parts) await part?.close().catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}

function explainListenFailure(host: string, port: number, flag: string): (cause: unknown) => never {
  const notOurs = `${host} is not an address of this machine; correct --host.`;
  const reasons: Readonly<Record<string, string>> = {
    EADDRINUSE: `Port ${port} on ${host} is in use; stop what holds it, or choose another with ${flag}.`,
    EACCES: `This user may not listen on port ${port}; choose one above 1023 with ${flag}.`,
    EADDRNOTAVAIL: notOurs,
    ENOTFOUND: notOurs,
    EAI_AGAIN: notOurs,
  };
  return (cause) => {
    const message =
      reasons[codeOf(cause) ?? ""] ??
      `Cannot listen on port ${port} of ${host} (${messageOf(cause)}); check --host and ${flag}.`;
    throw new ServerError("SERVER_CANNOT_LISTEN", message, { cause });
  };
}

function hostAndPort({ host, port }: { host: string; port: number }): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}
