import type { Message, ReadOptions } from "@varve/client";
import { type Command, InvalidArgumentError, Option } from "commander";
import { printable } from "../text/terminal.ts";
import { moment, wholeNumber } from "./arguments.ts";
import { type ClientFlags, addClientOptions, withClient } from "./client-options.ts";
import { asJson } from "./messages.ts";
import { print, remark } from "./output.ts";

interface Flags extends ClientFlags, Pick<ReadOptions, "from" | "since" | "partition"> {
  readonly count?: number;
  readonly toEnd?: boolean;
}

const EXAMPLES = `
Examples:
  varve consume orders                          what arrives from now on
  varve consume orders --to-end > orders.txt    what is stored, then stop
  varve consume orders --from earliest --count 10 --json`;

export function define(command: Command): void {
  const since = new Option("--since <when>", "start this long ago (2h) or at an ISO 8601 time");
  command
    .description(
      "Prints each message's value on a line: byte for byte into a pipe or a file, and with " +
        "control characters escaped on a terminal. Reading removes nothing.",
    )
    .argument("<topic>")
    .option(
      "--from <earliest|latest|offset>",
      "where to start (default: latest, or earliest with --to-end)",
      parseFrom,
    )
    .addOption(since.argParser(moment).conflicts("from"))
    .option("--partition <number>", "read only this partition", wholeNumber(0))
    .option("--count <number>", "stop after this many messages", wholeNumber(1))
    .option("--to-end", "stop after the last message that is stored now")
    .addHelpText("after", EXAMPLES);
  addClientOptions(command, "print objects with offset, key, value and headers").action(consume);
}

async function consume(topic: string, flags: Flags): Promise<void> {
  const { since, partition, toEnd = false } = flags;
  const fromNowOn = !toEnd && flags.from === undefined && since === undefined;
  const from = fromNowOn ? "latest" : flags.from;
  const options: ReadOptions = { from, since, partition, follow: !toEnd };
  const render = flags.json ? asJson : process.stdout.isTTY ? forTerminal : asBytes;
  let wanted = flags.count ?? Infinity;

  await withClient(flags, async (client) => {
    if (fromNowOn && process.stderr.isTTY) {
      remark("Waiting for new messages; --from earliest shows stored ones too.");
    }
    for await (const messages of client.read(topic, options)) {
      const stillRead = await print(render(messages.slice(0, wanted)));
      wanted -= messages.length;
      if (!stillRead || wanted <= 0) return;
    }
  });
}

function asBytes(messages: readonly Message[]): Buffer {
  const sizeBytes = messages.reduce((sum, { value }) => sum + (value?.length ?? 0) + 1, 0);
  const output = Buffer.allocUnsafe(sizeBytes);
  let end = 0;
  for (const { value } of messages) {
    if (value) output.set(value, end);
    end += value?.length ?? 0;
    output[end++] = 0x0a;
  }
  return output;
}

function forTerminal(messages: readonly Message[]): string {
  return messages.map(({ value }) => `${printable(value?.toString() ?? "")}\n`).join("");
}

function parseFrom(text: string): ReadOptions["from"] {
  if (text === "earliest" || text === "latest") return text;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give earliest, latest or an offset.");
}
