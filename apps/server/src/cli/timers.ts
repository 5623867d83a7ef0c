import type { Command } from "commander";
import { type ClientFlags, addClientOptions, withClient } from "./client-options.ts";
import { report } from "./output.ts";

export function define(command: Command): void {
  command.description("Controls the broker's timers.");
  const resuming = command.command("resume").description("let timers fire again after a restore");
  addClientOptions(resuming, "print as JSON whether they were paused").action(resume);
}

async function resume(flags: ClientFlags): Promise<void> {
  const result = await withClient(flags, (client) => client.timers.resume());
  await report(flags, result, [
    result.wasPaused ? "Timers are resumed." : "Timers were not paused.",
  ]);
}
