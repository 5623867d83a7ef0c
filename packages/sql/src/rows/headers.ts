// A message's headers as JSON that people can read, in their order and with their repeats.

import { isUtf8 } from "node:buffer";
import type { RecordHeader } from "@varve/protocol/records";

interface Worded {
  readonly key: string;
  readonly value?: string | null;
  readonly base64?: string;
}

export function headersToText(headers: readonly RecordHeader[]): string | null {
  if (headers.length === 0) return null;
  const worded = headers.map(({ key, value }): Worded => {
    // PostgreSQL's JSON functions refuse a NUL, even an escaped one.
    if (value && (!isUtf8(value) || value.includes(0)))
      return { key, base64: value.toString("base64") };
    return { key, value: value && value.toString() };
  });
  return JSON.stringify(worded);
}

export function headersFromText(text: string | null): RecordHeader[] {
  if (text === null) return [];
  return (JSON.parse(text) as Worded[]).map(({ key, value = null, base64 }) => {
    if (base64 !== undefined) return { key, value: Buffer.from(base64, "base64") };
    return { key, value: value === null ? null : Buffer.from(value) };
  });
}
