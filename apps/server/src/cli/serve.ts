import { once } from "node:events";
import type { EngineStats } from "@varve/broker";
import { type Command, Option } from "commander";
import { resolveSettings } from "../config/resolve.ts";
import { SETTINGS, type Settings } from "../config/settings.ts";
import { type Flags, sourcesOf } from "../config/sources.ts";
import { createLogger } from "../log.ts";
import type { Server, Standby } from "../server.ts";
import { printable } from "../text/terminal.ts";
import { print } from "./output.ts";
import { stopSignal } from "./signals.ts";

const SOURCES = `
Each setting is also a variable (VARVE_DATA_DIR) and a key of the --config file (data-dir).
A flag overrides a variable, which overrides the file.
Sizes and durations take units: 64KiB, 256MiB, 1GiB; 500ms, 30s, 5m.`;

export function define(command: Command): void {
  command
    .description("Runs a broker until SIGTERM or SIGINT.")
    .addOption(new Option("--config <file>", "a TOML file of settings").env("VARVE_CONFIG"))
    .option("--demo", "use a temporary data directory, and fill it with made-up live traffic")
    .addHelpText("after", SOURCES)
    .action(serve);
  for (const { key, value, about, default: fallback } of SETTINGS) {
    command.option(`--${key} ${value}`, fallback ? `${about} (default: ${fallback})` : about);
  }
}

async function serve(flags: Flags): Promise<void> {
  const { sources, ignored } = await sourcesOf(flags);
  const settings = resolveSettings(sources);
  const logger = createLogger(settings.logLevel);
  // A second signal ends the process at once, which the log survives.
  const signal = stopSignal();
  const reloadWith = settings.tlsCert === undefined ? undefined : reloadOnHangUp();

  const start = async (): Promise<{ server: Server; settings: Settings }> => {
    if (flags.demo)
      return (await import("../demo/index.ts")).startDemo(sources, { logger, signal });
    const { startWith } = await import("../server.ts");
    // It is told in the log too, so a closed output is no reason to stop.
    const onStandby = (standby: Standby): void =>
      void print(standbyBanner(standby)).catch(() => {});
    return { server: await startWith(settings, { logger, signal, onStandby }), settings };
  };
  const started = await start().catch(async (error: unknown) => {
    // The SQL for a DBA, alone on the output so that it can be piped.
    if (error instanceof Error && "script" in error) await print(String(error.script));
    if (!signal.aborted) throw error;
  });
  if (!started) return;
  const { server } = started;
  reloadWith?.(server);
  try {
    for (const name of ignored) logger.warn(`${name} is not a setting, and is ignored.`);
    await print(banner(server, started.settings));
    if (!signal.aborted) await once(signal, "abort");
    logger.info(`Stopping on ${String(signal.reason)}.`);
  } finally {
    await server.close();
  }
}

/** One that comes during recovery must not end the process, and is acted on afterwards. */
function reloadOnHangUp(): (server: Server) => void {
  let missed = false;
  let ready: Server | undefined;
  process.on("SIGHUP", () => (ready ? void ready.reloadCertificate() : (missed = true)));
  return (server) => {
    ready = server;
    if (missed) void server.reloadCertificate();
  };
}

function standbyBanner({ address, url, reason }: Standby): string {
  return `Varve is standing by. ${printable(reason)}
  Kafka and SDK   ${address}, once it leads
  Health checks   ${url}/readyz
`;
}

function banner({ address, stompAddress, url, broker }: Server, { flush }: Settings): string {
  return `Varve is ready.
  Kafka and SDK   ${address}
  Console         ${url}
  STOMP           ${stompAddress}, and ${url.replace("http", "ws")}/stomp
  Access          ${broker.access.loginRequired ? "by login" : "open: there are no users"}${url.startsWith("https") ? ", over TLS" : ""}
  ${storageLines(broker.stats().engine, flush).join("\n  ")}
`;
}

function storageLines(engine: EngineStats, flush: Settings["flush"]): string[] {
  const durability = {
    sync: "sync: acknowledged means on disk",
    async: "async: a power cut can lose the last acknowledged messages",
  };
  switch (engine.kind) {
    case "file":
      return [
        `Data directory  ${printable(engine.dataDir)}`,
        `Flush           ${durability[flush]}`,
      ];
    case "memory":
      return [
        "Data directory  none: the engine is memory",
        "Flush           none: messages are lost when the server stops",
      ];
    case "external":
      return [
        `Database        ${printable(`${engine.name}, at ${engine.location}`)}`,
        "Flush           by the database: acknowledged means committed",
      ];
  }
}
