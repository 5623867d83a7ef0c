// The flags that several of the commands about groups take.

import type { GroupOptions, Place } from "@varve/client";
import { type Command, InvalidArgumentError, Option } from "commander";
import { moment, wholeNumber } from "../arguments.ts";
import { type ClientFlags, addClientOptions } from "../client-options.ts";

export const PLACES =
  "earliest, latest, how long ago (2h), an ISO 8601 time, or PARTITION:OFFSET,…";

export interface FilterFlags {
  readonly tag?: readonly string[];
  readonly selector?: string;
}

export interface SettingFlags
  extends ClientFlags, FilterFlags, Omit<GroupOptions, "tags" | "selector"> {}

/** Adds a command about one group. */
export function addGroupCommand(parent: Command, name: string, about: string): Command {
  const command = parent.command(name).description(about).argument("<topic>").argument("<group>");
  return addClientOptions(command, "print the result as JSON");
}

export function addFilterOptions(command: Command): Command {
  return command
    .option("--tag <tag>", "only messages with this tag; may be repeated", addTag)
    .option("--selector <sql>", "only messages whose headers pass this JMS selector");
}

export function addSettingOptions(command: Command): Command {
  const ordered = new Option("--ordered <by>", "one message at a time for each key or partition");
  const expired = new Option("--expired <fate>", "what becomes of an expired message");
  return addFilterOptions(command)
    .addOption(ordered.choices(["none", "key", "partition"]))
    .option(
      "--retries <count>",
      "deliveries after the first, before a message is dead",
      wholeNumber(0),
    )
    .option("--backoff <durations>", "the wait before each retry, like 1s,10s,5m", durations)
    .addOption(expired.choices(["drop", "dead-letter"]))
    .option("--max-pending <count>", "unfinished messages in a partition", wholeNumber(1));
}

export function settingsIn(flags: SettingFlags): GroupOptions {
  const { ordered, tag: tags, selector, retries, backoff, expired, maxPending } = flags;
  return { ordered, tags, selector, retries, backoff, expired, maxPending };
}

/** `earliest`, `latest`, a time, how long ago, or `PARTITION:OFFSET` pairs. */
export function startAt(text: string): string | Date | Place[] {
  if (/^\d+:/.test(text)) return text.split(",").map(onePlace);
  if (/^(earliest|latest|[\d.]+ ?[a-z]+|\d{4}-.*)$/.test(text)) return moment(text);
  throw new InvalidArgumentError(
    "Give earliest, latest, how long ago (2h), a time with its zone, or PARTITION:OFFSET pairs like 0:120,1:95.",
  );
}

export function onePlace(text: string): Place {
  const [, partition, offset] = /^(\d{1,9}):(\d{1,15})$/.exec(text) ?? [];
  if (offset !== undefined) return { partition: Number(partition), offset: Number(offset) };
  throw new InvalidArgumentError("Give PARTITION:OFFSET, like 0:120.");
}

function addTag(tag: string, earlier: readonly string[] = []): string[] {
  return [...earlier, tag];
}

function durations(text: string): string[] {
  return text.trim().split(/[, ]+/);
}
