import { join, resolve } from "node:path";
import { StoreError } from "../errors.ts";

/** The full path of a backup or an archive. Within the log it would be a foreign file. */
export function directoryOutside(log: string, path: string, what: "backup" | "archive"): string {
  const directory = resolve(path);
  if (directory === log || directory.startsWith(join(log, "/"))) {
    const message = `The ${what} ${directory} would lie within the log. Choose a directory outside it.`;
    throw new StoreError("STORE_INVALID_ARGUMENT", message);
  }
  return directory;
}
