import { createReadStream } from "node:fs";
import { type Readable, addAbortSignal } from "node:stream";
import type { Client } from "@varve/client";
import { type Command, InvalidArgumentError } from "commander";
import { ServerError, codeOf, messageOf, unreadable } from "../errors.ts";
import { readInput } from "../text/input.ts";
import { keyOf } from "../text/key-field.ts";
import { LineError } from "../text/lines.ts";
import { counted } from "../text/terminal.ts";
import { type ClientFlags, addClientOptions, withClient } from "./client-options.ts";
import { print } from "./output.ts";
import { type SendFlags, addSendOptions, schedules, sendOptionsIn } from "./send-flags.ts";

/** No request is larger, so no message is. It bounds what a file without newlines can cost. */
const LINE_BYTES_MAX = 16 * 1024 * 1024;
/** A longer line may well be refused, so nothing is sent behind it until that is known. */
const PIPELINED_LINE_BYTES_MAX = 512 * 1024;
const MISUSES = new Set<unknown>(["CLIENT_INVALID_ARGUMENT", "CLIENT_INVALID_SCHEDULE"]);

interface Flags extends ClientFlags, SendFlags {
  readonly keyField?: readonly string[];
  readonly raw?: boolean;
}

const EXAMPLES = `
Examples:
  echo hello | varve produce greetings
  varve produce orders orders.ndjson --key-field customer.id
  echo 8812 | varve produce timeouts --delay 30m --timer-id order-8812
  echo run | varve produce reports --cron "0 6 * * MON" --time-zone Europe/Oslo --timer-id weekly`;

export function define(command: Command): void {
  command
    .description(
      "Sends each line, or each element of a JSON array, as one message, and ends once all are " +
        "stored. Line endings, byte-order marks and blank lines are left out, UTF-16 becomes " +
        "UTF-8, and other bytes are untouched.",
    )
    .argument("<topic>")
    .argument("[file]", "default: standard input")
    .option("--key-field <a.b>", "take each key from this field of a JSON line", parsePath)
    .option("--raw", "cut at each LF and change nothing else")
    .addHelpText("after", EXAMPLES);
  addClientOptions(addSendOptions(command), "print the count as JSON").action(produce);
}

async function produce(topic: string, file: string | undefined, flags: Flags): Promise<void> {
  const path = file === "-" ? undefined : file;
  const tally = new Tally();
  await withClient(flags, async (client) => {
    const input = path === undefined ? process.stdin : createReadStream(path);
    await sendLines(client, topic, addAbortSignal(tally.failed, input), flags, tally).catch(
      (error: unknown) => tally.stop(error),
    );
  });

  const { stored, unknown } = tally;
  if (flags.json) await print(`${JSON.stringify({ topic, stored, unknown })}\n`);
  if (tally.failed.aborted) throw tally.failure(path ?? "standard input");
  const count = counted(stored, "message");
  const done = schedules(flags) ? `Scheduled ${count} for` : `Stored ${count} in`;
  if (!flags.json) await print(`${done} ${topic}.\n`);
}

async function sendLines(
  client: Client,
  topic: string,
  input: Readable,
  flags: Flags,
  tally: Tally,
): Promise<void> {
  const { keyField, raw = false } = flags;
  const options = sendOptionsIn(flags);
  let sent = 0;
  for await (const lines of readInput(input, { maxBytes: LINE_BYTES_MAX, raw })) {
    for (const line of lines) {
      if (tally.failed.aborted) return;
      if (sent++ > 0 && options.timerId !== undefined) {
        throw new LineError(
          line.number,
          "would replace the one before; --timer-id names one message.",
        );
      }
      const keyed = keyField ? { ...options, key: keyOf(line, keyField) } : options;
      const counting = tally.count(line.number, client.send(topic, line.bytes, keyed));
      if (line.bytes.length > PIPELINED_LINE_BYTES_MAX) await counting;
    }
    await client.ready();
  }
}

/** What became of the lines, and which was the first to fail. */
class Tally {
  stored = 0;
  unknown = 0;
  readonly #failing = new AbortController();
  #lastStoredLine = 0;
  #first: { readonly line: number; readonly error: unknown } | undefined;

  get failed(): AbortSignal {
    return this.#failing.signal;
  }

  count(line: number, sending: Promise<unknown>): Promise<void> {
    return sending.then(
      () => {
        this.stored++;
        this.#lastStoredLine = Math.max(this.#lastStoredLine, line);
      },
      (error: unknown) => {
        if (codeOf(error) === "CLIENT_OUTCOME_UNKNOWN") this.unknown++;
        this.stop(error, line);
      },
    );
  }

  /** A failure to read has no line, and comes after every line that was read. */
  stop(error: unknown, line = error instanceof LineError ? error.line : Infinity): void {
    if (this.#first === undefined || line < this.#first.line) this.#first = { line, error };
    this.#failing.abort();
  }

  failure(source: string): Error {
    const { line = Infinity, error } = this.#first ?? {};
    // Every line has the same options, so this is a flag's fault and not a line's.
    if (error instanceof Error && MISUSES.has(codeOf(error)) && this.stored === 0) return error;
    let reason = `Line ${line} of ${source} failed. ${messageOf(error)}`;
    if (error instanceof LineError) reason = `Line ${line} of ${source} ${error.message}`;
    if (line === Infinity) reason = unreadable(source, error);

    let outcome = `Stored ${counted(this.stored, "message")}`;
    if (this.#lastStoredLine > line)
      outcome += `, some from as late as line ${this.#lastStoredLine}`;
    else if (this.stored > 0) outcome += " before it";
    if (this.unknown > 0) outcome += `, and perhaps ${this.unknown.toLocaleString("en")} more`;
    return new ServerError("SERVER_PRODUCE_FAILED", `${reason} ${outcome}.`, { cause: error });
  }
}

function parsePath(text: string): string[] {
  const path = text.split(".");
  if (!path.includes("")) return path;
  throw new InvalidArgumentError("Give field names joined by dots, like customer.id.");
}
