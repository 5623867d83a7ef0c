// A message's bytes in a line of JSON, the same from the CLI and in an export.

import { isUtf8 } from "node:buffer";

export interface Content<Bytes = Buffer | null> {
  readonly key: Bytes;
  readonly value: Bytes;
  readonly headers: readonly { readonly key: string; readonly value: Bytes }[];
}

type Json = string | { base64: string } | null;

/** It tells text, other bytes and null apart. */
export function contentForJson({ key, value, headers }: Content): Content<Json> {
  return {
    key: jsonOf(key),
    value: jsonOf(value),
    headers: headers.map((header) => ({ key: header.key, value: jsonOf(header.value) })),
  };
}

function jsonOf(bytes: Buffer | null): Json {
  if (bytes === null) return null;
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString("base64") };
}
