// The flags of `varve produce` that apply to every message. The client judges their values.

import type { SendOptions } from "@varve/client";
import { type Command, InvalidArgumentError, Option } from "commander";
import { instant, wholeNumber } from "./arguments.ts";

type Headers = Readonly<Record<string, string>>;

export interface SendFlags {
  readonly key?: string;
  readonly partition?: number;
  readonly header?: Headers;
  readonly tag?: string;
  readonly priority?: number;
  readonly ttl?: string;
  readonly delay?: string;
  readonly at?: Date;
  readonly timerId?: string;
  readonly every?: string;
  readonly cron?: string;
  readonly timeZone?: string;
  readonly times?: number;
}

export function addSendOptions(command: Command): Command {
  const at = new Option("--at <time>", "deliver at an ISO 8601 time with its zone");
  const cron = new Option("--cron <pattern>", "deliver again and again, by this pattern");
  return command
    .addOption(new Option("--key <key>", "give every message this key").conflicts("keyField"))
    .option("--partition <number>", "send everything to this partition", wholeNumber(0))
    .option("--header <name=value>", "add a header; may be repeated", addHeader)
    .option("--tag <tag>", "for groups that filter by tags")
    .option("--priority <0-9>", "9 goes first, on a topic with priorities", wholeNumber(0))
    .option("--ttl <duration>", "no group is given a message older than this")
    .option("--delay <duration>", "deliver after this long, like 30m")
    .addOption(at.argParser(instant).conflicts("delay"))
    .option("--timer-id <id>", "name one message's timer, to cancel or replace it by")
    .option("--every <duration>", "deliver again and again, at this interval")
    .addOption(cron.conflicts("every"))
    .option("--time-zone <zone>", "of --cron, like Europe/Oslo; default: UTC")
    .option("--times <count>", "stop repeating after this many runs", wholeNumber(1));
}

export function sendOptionsIn(flags: SendFlags): SendOptions {
  const { key, partition, header: headers, tag, priority, ttl, delay, at, timerId } = flags;
  const { every, cron, timeZone, times } = flags;
  const repeats = (every ?? cron ?? timeZone ?? times) !== undefined;
  const repeat = repeats ? { every, cron, timeZone, times } : undefined;
  return { key, partition, headers, tag, priority, ttl, delay, at, timerId, repeat };
}

export function schedules({ delay, at, every, cron }: SendFlags): boolean {
  return (delay ?? at ?? every ?? cron) !== undefined;
}

function addHeader(pair: string, earlier: Headers = {}): Headers {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined || value === undefined) {
    throw new InvalidArgumentError("Give NAME=VALUE, like region=eu.");
  }
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError("Give each header once.");
  return { ...earlier, [name]: value };
}
