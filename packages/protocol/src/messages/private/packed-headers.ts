// A message's headers as one field of bytes. As an array they would count against a reply's limit
// on elements, and a message with very many could be stored and never delivered.

import { Reader } from "../../codec/reader.ts";
import { Writer } from "../../codec/writer.ts";
import type { RecordHeader } from "../../records/cursor.ts";

const NONE: readonly never[] = Object.freeze([]);

/** Each key and value follows its length. A value's is raised by one, so that null is zero. */
export function packHeaders(headers: readonly RecordHeader[]): readonly Uint8Array[] {
  if (headers.length === 0) return NONE;
  const writer = new Writer();
  for (const { key, value } of headers) {
    const keyBytes = Buffer.byteLength(key);
    writer.uvarint(keyBytes);
    writer.text(key, keyBytes, "utf8");
    writer.uvarint(value === null ? 0 : value.length + 1);
    if (value !== null) writer.chunk(value);
  }
  return writer.finish();
}

/** The values are views of `packed`. */
export function unpackHeaders(packed: Buffer): readonly RecordHeader[] {
  if (packed.length === 0) return NONE;
  const reader = new Reader(packed, 0);
  const headers: RecordHeader[] = [];
  while (reader.skip(0) < packed.length) {
    const key = reader.text(reader.uvarint(), "utf8");
    const length = reader.uvarint() - 1;
    headers.push({ key, value: length < 0 ? null : reader.view(length) });
  }
  return headers;
}
