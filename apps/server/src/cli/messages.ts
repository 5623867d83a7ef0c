// Messages as the commands print them.

import { isUtf8 } from "node:buffer";
import type { Message } from "@varve/client";
import { jsonLine } from "./output.ts";

type Content = Pick<Message, "key" | "value" | "headers">;

const PREVIEW_LENGTH = 60;

/** An object on each line, which tells text, other bytes and null apart. */
export function asJson(messages: readonly Content[]): string {
  return messages.map((message) => jsonLine(forJson(message))).join("");
}

export function forJson(message: Content): object {
  return {
    ...message,
    key: jsonOf(message.key),
    value: jsonOf(message.value),
    headers: message.headers.map(({ key, value }) => ({ key, value: jsonOf(value) })),
  };
}

/** The start of a key or a value, for a table. */
export function preview(bytes: Buffer | null): string {
  if (bytes === null) return "(null)";
  const text = bytes.toString("utf8", 0, 4 * PREVIEW_LENGTH + 4);
  return text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH)}…` : text;
}

function jsonOf(bytes: Buffer | null): string | { base64: string } | null {
  if (bytes === null) return null;
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString("base64") };
}
