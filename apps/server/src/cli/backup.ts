import type { Command } from "commander";
import { counted, sized } from "../text/terminal.ts";
import { directory } from "./arguments.ts";
import { type ClientFlags, addClientOptions, withClient } from "./client-options.ts";
import { report } from "./output.ts";

export function define(command: Command): void {
  command
    .description(
      "Has a running broker copy everything acknowledged so far to a directory; only what is " +
        "new, if an older backup is there. It waits for the copy, whatever --timeout says.",
    )
    .argument("<dir>", "a path on the broker's machine", directory);
  addClientOptions(command, "print the result as JSON").action(backUp);
}

async function backUp(path: string, flags: ClientFlags): Promise<void> {
  const backup = await withClient(flags, (client) => client.backUp(path));
  const { position, segments, copiedBytes } = backup;
  await report(flags, { directory: path, ...backup }, [
    `Copied ${sized(copiedBytes)} to ${path}, which now has the log up to position ${position} in ${counted(segments, "segment")}.`,
  ]);
}
