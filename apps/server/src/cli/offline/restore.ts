import { restoreDataDirectory } from "@varve/broker";
import type { Command } from "commander";
import { counted, sized } from "../../text/terminal.ts";
import { directory } from "../arguments.ts";
import { report } from "../output.ts";
import { type OfflineFlags, addOfflineOptions, offlineOptions } from "./options.ts";

export function define(command: Command): void {
  command
    .description(
      "Verifies a backup, and makes a new data directory from it. It overwrites no broker's " +
        "data. Timers then stay paused until varve timers resume.",
    )
    .argument("<backup-dir>", "what varve backup wrote", directory);
  addOfflineOptions(command, "print the result as JSON").action(restore);
}

async function restore(backupDir: string, flags: OfflineFlags): Promise<void> {
  const options = await offlineOptions(flags);
  const { dataDir } = options;
  const copied = await restoreDataDirectory({ ...options, backupDir });
  await report(flags, { dataDir, ...copied }, [
    `Restored ${sized(copied.copiedBytes)} in ${counted(copied.segments, "segment")} to ${dataDir}.`,
    "Timers are paused. Once the broker runs, resume them with: varve timers resume",
  ]);
}
