import { type Repaired, repairDataDirectory } from "@varve/broker";
import type { Command } from "commander";
import { report } from "../output.ts";
import { type OfflineFlags, addOfflineOptions, offlineOptions } from "./options.ts";

const INCOMPLETE =
  "No index knew all that the damage held. A partition's last messages may be lost too, and " +
  "their offsets given out again; topics and groups may have gone back to an earlier state.";

export function define(command: Command): void {
  command.description(
    "Gives up what is damaged in a stopped broker's log, keeps the rest, and rebuilds the " +
      "indexes. It saves the damaged bytes, and lists the offsets that are lost.",
  );
  addOfflineOptions(command, "print what was given up as JSON").action(repair);
}

async function repair(flags: OfflineFlags): Promise<void> {
  const repaired = await repairDataDirectory(await offlineOptions(flags));
  await report(flags, repaired, describe(repaired));
}

function describe({ damage, lost, complete, renamed, reportFile }: Repaired): string[] {
  if (reportFile === undefined) return ["The log has no damage. The indexes are rebuilt."];
  return [
    ...damage.map(
      ({ message, savedTo }) => `${message}.${savedTo ? ` Its bytes are kept in ${savedTo}.` : ""}`,
    ),
    ...lost.map(
      ({ topic, partition, firstOffset, lastOffset }) =>
        `Lost: ${topic}, partition ${partition}, offsets ${firstOffset} to ${lastOffset}.`,
    ),
    ...renamed.map(
      (name) => `A topic's name was lost; it is now ${name}, and nothing in it expires.`,
    ),
    ...(complete ? [] : [INCOMPLETE]),
    `This report is kept in ${reportFile}.`,
    `The log is repaired${complete && lost.length === 0 ? ", and no message was lost" : ""}. The indexes are rebuilt.`,
  ];
}
