import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { codeOf, messageOf } from "../errors.ts";
import { printable } from "../text/terminal.ts";

const EXIT = { done: 0, failed: 1, misused: 2 } as const;

/** Codes that mean the command was typed wrongly, as opposed to having failed. */
const MISUSE = ["SERVER_INVALID_CONFIG", "CLIENT_INVALID_ARGUMENT"];

interface Entry {
  readonly summary: string;
  load(): Promise<{ define(command: Command): void }>;
}

/** Only the command that was named is loaded, so that `produce` does not wait for the broker. */
const COMMANDS: Readonly<Record<string, Entry>> = {
  serve: { summary: "run a broker", load: () => import("./serve.ts") },
  produce: { summary: "send a message for each line", load: () => import("./produce.ts") },
  consume: { summary: "print messages, one on each line", load: () => import("./consume.ts") },
  topics: { summary: "create and list topics", load: () => import("./topics.ts") },
};

/** Runs the `varve` command, and returns its exit code. A failure is one line on stderr. */
export async function main(args: readonly string[]): Promise<number> {
  const program = new Command("varve")
    .description("A durable message broker.")
    .version(version())
    .addHelpText("after", "\nExit codes: 0 done, 1 failed, 2 a wrong flag, argument or setting.")
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  const named = args[0] === "help" ? args[1] : args[0];
  let help = "varve --help";
  try {
    for (const [name, entry] of Object.entries(COMMANDS)) {
      const command = program.command(name).summary(entry.summary);
      if (name !== named) continue;
      (await entry.load()).define(command);
      command.hook("preSubcommand", (_, inner) => {
        help = `varve ${name} ${inner.name()} --help`;
      });
      help = `varve ${name} --help`;
    }
    await program.parseAsync(args, { from: "user" });
    return EXIT.done;
  } catch (error) {
    if (error instanceof CommanderError) return explainMisuse(error, help);
    complain(messageOf(error));
    return MISUSE.includes(codeOf(error) ?? "") ? EXIT.misused : EXIT.failed;
  }
}

function explainMisuse(error: CommanderError, help: string): number {
  if (error.exitCode === 0) return EXIT.done;
  if (error.code === "commander.help") return EXIT.misused;
  const sentence = error.message
    .replace(/^error: (.)/, (_, first: string) => first.toUpperCase())
    .replace(/\.?(?:\n\((Did you mean .*)\))?$/, (_, hint?: string) => (hint ? `. ${hint}` : "."));
  complain(`${sentence} See '${help}'.`);
  return EXIT.misused;
}

function complain(message: string): void {
  process.stderr.write(`varve: ${printable(message)}\n`);
}

function version(): string {
  const manifest = readFileSync(new URL("../../package.json", import.meta.url), "utf8");
  return (JSON.parse(manifest) as { version: string }).version;
}
