import { join } from "node:path";
import { type Verified, verifyDataDirectory } from "@varve/broker";
import type { Command } from "commander";
import { ServerError } from "../../errors.ts";
import { counted, sized } from "../../text/terminal.ts";
import { report } from "../output.ts";
import { type OfflineFlags, addOfflineOptions, offlineOptions } from "./options.ts";

export function define(command: Command): void {
  command.description(
    "Reads all of a stopped broker's log and indexes, or a backup, and checks that they agree. " +
      "Exits with 3 if they do not. The log is not changed.",
  );
  addOfflineOptions(command, "print the findings as JSON").action(verify);
}

async function verify(flags: OfflineFlags): Promise<void> {
  const options = await offlineOptions(flags);
  const verified = await verifyDataDirectory(options);
  await report(flags, verified, describe(verified));
  if (verified.ok) return;
  const message = verified.problems.some(({ part }) => part === "log")
    ? `The log in ${options.dataDir} is damaged; restore a backup, or run varve repair to give up the damaged part.`
    : `The log is sound, and an index is not; delete ${join(options.dataDir, "index")}, and the next start rebuilds it.`;
  throw new ServerError("SERVER_DAMAGE_FOUND", message);
}

function describe(verified: Verified): string[] {
  const { ok, problems, frames, segments, indexChecked, tornTailBytes } = verified;
  const lines = problems.map(({ part, message }) => `${part}: ${message}`);
  lines.push(`Read ${counted(frames, "frame")} in ${counted(segments, "segment")}.`);
  if (tornTailBytes > 0) {
    lines.push(`The last ${sized(tornTailBytes)} were never synced; a start sets them aside.`);
  }
  if (ok && !indexChecked) lines.push("There is no index; a start builds one.");
  if (ok) lines.push(`The log is sound${indexChecked ? ", and the indexes agree with it" : ""}.`);
  return lines;
}
