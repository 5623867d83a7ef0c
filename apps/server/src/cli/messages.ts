// Messages as the commands print them.

import { isUtf8 } from "node:buffer";
import type { Message } from "@varve/client";
import { jsonLine } from "./output.ts";

/** An object on each line, which tells text, other bytes and null apart. */
export function asJson(messages: readonly Message[]): string {
  const objects = messages.map((message) => ({
    ...message,
    key: jsonOf(message.key),
    value: jsonOf(message.value),
    headers: message.headers.map(({ key, value }) => ({ key, value: jsonOf(value) })),
  }));
  return objects.map(jsonLine).join("");
}

function jsonOf(bytes: Buffer | null): string | { base64: string } | null {
  if (bytes === null) return null;
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString("base64") };
}
