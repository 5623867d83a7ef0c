// What a record can be found by: its key, and the values of the one header that its topic names.

import type { RecordCursor } from "@varve/protocol/records";
import type { Indexing } from "./engine.ts";

export const NO_INDEXING: Indexing = { keys: false, header: undefined };

export function isIndexed({ keys, header }: Indexing): boolean {
  return keys || header !== undefined;
}

/** Returns a function that visits each key of a cursor's current record, as a range of its bytes. */
export function keyVisitor(
  { keys, header }: Indexing,
  visit: (record: RecordCursor, start: number, end: number) => void,
): (record: RecordCursor) => void {
  const name = header === undefined ? undefined : Buffer.from(header);
  return (record) => {
    if (keys && record.keyLength >= 0) {
      visit(record, record.keyStart, record.keyStart + record.keyLength);
    }
    while (name && record.nextHeader()) {
      const { headerKeyStart: at, headerValueStart: start, headerValueLength: length } = record;
      if (length < 0 || record.headerKeyLength !== name.length) continue;
      if (name.compare(record.bytes, at, at + name.length) === 0)
        visit(record, start, start + length);
    }
  };
}
