import { ServerError, codeOf, messageOf } from "../errors.ts";
import { printable } from "../text/terminal.ts";

// Each failure also reaches the callback of the write that met it.
process.stdout.on("error", () => {});

/**
 * Writes to stdout and waits until it has been taken, which passes a slow reader's pace upstream.
 * Returns false if the reader has gone, as `head` does once it has enough: that is no failure.
 */
export function print(output: string | Uint8Array): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(output, (error) => {
      if (!error || codeOf(error) === "EPIPE") return resolve(!error);
      const message = `The output could not be written (${messageOf(error)}); check where it goes.`;
      reject(new ServerError("SERVER_OUTPUT_FAILED", message, { cause: error }));
    });
  });
}

/** Prints a command's result: as JSON if that was asked for, or else as `lines` for people. */
export async function report(
  flags: { readonly json?: boolean },
  result: unknown,
  lines: readonly string[],
): Promise<void> {
  await print(flags.json ? jsonLine(result) : lines.map((line) => `${printable(line)}\n`).join(""));
}

/** JSON leaves some control characters as they are. Escaped, they parse to the same text. */
export function jsonLine(value: unknown): string {
  return `${printable(JSON.stringify(value))}\n`;
}

/** A remark for a person, kept out of the output. */
export function remark(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
