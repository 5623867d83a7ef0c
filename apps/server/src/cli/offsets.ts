import type { Client, StartAt } from "@varve/client";
import type { Command } from "commander";
import { ServerError } from "../errors.ts";
import { table } from "../text/terminal.ts";
import { type ClientFlags, addClientOptions, withClient } from "./client-options.ts";
import { PLACES, addGroupCommand, startAt } from "./groups/flags.ts";
import { movesTable } from "./groups/tables.ts";
import { jsonLine, print, report } from "./output.ts";

interface ResetFlags extends ClientFlags {
  readonly to: StartAt;
  readonly dryRun?: boolean;
}

export function define(command: Command): void {
  command.description(
    "Shows and moves the groups that commit offsets. For subscriptions, see varve groups.",
  );
  const listing = command.command("list").description("list the groups, with their lag");
  addClientOptions(listing.argument("[topic]"), "print a JSON array").action(list);
  addGroupCommand(command, "reset", "move a group's offsets; stop its consumers first")
    .requiredOption("--to <place>", PLACES, startAt)
    .option("--dry-run", "show the moves, and change nothing")
    .action(reset);
  addGroupCommand(
    command,
    "forget",
    "forget a group, so that retention no longer waits for it",
  ).action(forget);
}

async function list(topic: string | undefined, flags: ClientFlags): Promise<void> {
  const groups = await withClient(flags, ({ offsets }) => offsets.list(topic));
  const rows = groups.map((each) => [each.topic, each.group, String(each.lag)]);
  await print(flags.json ? jsonLine(groups) : table([["TOPIC", "GROUP", "LAG"], ...rows]));
}

async function reset(topic: string, group: string, flags: ResetFlags): Promise<void> {
  const { to, dryRun = false } = flags;
  const moves = await withClient(flags, async (client) => {
    await requireGroup(client, topic, group);
    return client.offsets.reset(topic, group, to, { dryRun });
  });
  await print(flags.json ? jsonLine({ dryRun, moves }) : movesTable(group, moves, dryRun));
}

async function forget(topic: string, group: string, flags: ClientFlags): Promise<void> {
  await withClient(flags, async (client) => {
    await requireGroup(client, topic, group);
    await client.offsets.forget(topic, group);
  });
  await report(flags, { topic, group, forgotten: true }, [
    `Group ${group} of ${topic} is forgotten.`,
  ]);
}

/** A reset under a misspelt name would make a group, for which retention might then wait. */
async function requireGroup({ offsets }: Client, topic: string, group: string): Promise<void> {
  if ((await offsets.list(topic)).some((each) => each.group === group)) return;
  const message = `No group ${JSON.stringify(group)} has committed an offset in ${topic}; see varve offsets list.`;
  throw new ServerError("SERVER_NOT_FOUND", message);
}
