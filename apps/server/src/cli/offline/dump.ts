import { type Dumped, dumpDataDirectory } from "@varve/broker";
import type { Command } from "commander";
import { ServerError } from "../../errors.ts";
import { counted, printable, timeOf } from "../../text/terminal.ts";
import { wholeNumber } from "../arguments.ts";
import { jsonLine, print } from "../output.ts";
import { type OfflineFlags, addOfflineOptions, offlineOptions } from "./options.ts";

const CHARACTERS_PER_WRITE = 64 * 1024;

export function define(command: Command): void {
  command
    .description(
      "Prints each frame of a stopped broker's log, or of a backup, on a line. It changes " +
        "nothing, needs no index, and exits with 3 if it passed damage.",
    )
    .option("--from <position>", "start at this frame or segment", wholeNumber(0));
  addOfflineOptions(command, "print an object for each frame").action(dump);
}

async function dump(flags: OfflineFlags & { readonly from?: number }): Promise<void> {
  const options = { ...(await offlineOptions(flags)), from: flags.from };
  const render = flags.json ? jsonLine : textLine;
  let damaged = 0;
  let output = "";
  try {
    for await (const item of dumpDataDirectory(options)) {
      if (item.type === "damage") damaged++;
      output += render(item);
      if (output.length < CHARACTERS_PER_WRITE) continue;
      const full = output;
      output = "";
      if (!(await print(full))) return;
    }
  } finally {
    if (output !== "") await print(output);
  }
  if (damaged === 0) return;
  const message = `The log is damaged in ${counted(damaged, "place")}; restore a backup, or run varve repair.`;
  throw new ServerError("SERVER_DAMAGE_FOUND", message);
}

/** A `+` marks a frame whose commit goes on in the next. */
function textLine(item: Dumped): string {
  const position = String(item.position).padStart(12);
  if (item.type === "damage") return `${position}  DAMAGE  ${printable(item.message)}\n`;
  const frame = `${timeOf(item.storeTime)}  ${String(item.payloadBytes).padStart(8)} B`;
  return `${position}  ${frame} ${item.endsCommit ? " " : "+"} ${item.type}  ${printable(contentOf(item))}\n`;
}

function contentOf(item: Exclude<Dumped, { type: "damage" }>): string {
  switch (item.type) {
    case "batch":
    case "moved-batch":
      return (
        `topic=${item.topicId} partition=${item.partition} offsets=${item.baseOffset}-${item.lastOffset} ` +
        `records=${item.records} compression=${item.compression}` +
        (item.producerId === undefined ? "" : ` transaction-of=${item.producerId}`) +
        (item.marker === undefined ? "" : ` marker=${item.marker}`)
      );
    case "put":
      return `${item.key} = ${item.value}`;
    case "delete":
      return item.key;
    case "trim":
      return `topic=${item.topicId} partition=${item.partition} start=${item.offset}`;
    case "drop":
      return `topic=${item.topicId}`;
    case "state-floor":
      return `position=${item.floor}`;
  }
}
