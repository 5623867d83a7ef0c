import type { Content } from "@varve/server/api";
import { hexOf } from "./hex.ts";

/** Of each value in a list: enough for most JSON to be whole, and so to be laid out. */
export const PREVIEW_BYTES = 8192;
const GLIMPSE_BYTES = 48;

export function bytesOf({
  encoding,
  data,
}: Pick<Content, "encoding" | "data">): Uint8Array<ArrayBuffer> {
  return encoding === "utf8"
    ? new TextEncoder().encode(data)
    : Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
}

/** Its text, or, if it is not text, its first bytes in hex. */
export function glimpseOf(content: Content): string {
  const { encoding, data, truncated, sizeBytes } = content;
  if (encoding === "utf8") return truncated ? `${data}…` : data;
  const bytes = bytesOf({ encoding, data: data.slice(0, (GLIMPSE_BYTES / 3) * 4) });
  return `0x ${hexOf(bytes)}${bytes.length < sizeBytes ? "…" : ""}`;
}
