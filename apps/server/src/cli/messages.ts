// Messages as the commands print them.

import { type Content, contentForJson } from "../text/content.ts";
import { jsonLine } from "./output.ts";

const PREVIEW_LENGTH = 60;

/** An object on each line. */
export function asJson(messages: readonly Content[]): string {
  return messages.map((message) => jsonLine(forJson(message))).join("");
}

export function forJson(message: Content): object {
  return { ...message, ...contentForJson(message) };
}

/** The start of a key or a value, for a table. */
export function preview(bytes: Buffer | null): string {
  if (bytes === null) return "(null)";
  const text = bytes.toString("utf8", 0, 4 * PREVIEW_LENGTH + 4);
  return text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH)}…` : text;
}
