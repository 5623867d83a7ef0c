import { resolve } from "node:path";
import type { OfflineOptions } from "@varve/broker";
import { type Command, Option } from "commander";
import { mergeSettings } from "../../config/resolve.ts";
import { type Flags, sourcesOf } from "../../config/sources.ts";
import { tellProgress } from "../../text/progress.ts";
import { remark } from "../output.ts";

export type OfflineFlags = Flags & { readonly json?: boolean };

/** Adds what every command that works on a stopped broker's files takes. */
export function addOfflineOptions(command: Command, json: string): Command {
  const config = new Option("--config <file>", "take data-dir from the server's TOML file");
  return command
    .option("--data-dir <path>", "the data directory (default: VARVE_DATA_DIR, or ./varve-data)")
    .addOption(config.env("VARVE_CONFIG"))
    .option("--json", json);
}

/** The directory is the one that `varve serve` would use, given the same. */
export async function offlineOptions(flags: OfflineFlags): Promise<OfflineOptions> {
  const { sources } = await sourcesOf(flags);
  return {
    dataDir: resolve(mergeSettings(sources).dataDir),
    onEvent: ({ level, message }) => (level === "info" ? undefined : remark(message)),
    onProgress: process.stderr.isTTY ? tellProgress(remark) : undefined,
  };
}
