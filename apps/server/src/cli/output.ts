import { ServerError, codeOf, messageOf } from "../errors.ts";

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
