import type { DiskFile } from "@varve/store";
import { damaged } from "../errors.ts";

export const VERSION = 1;
export const HEADER_BYTES = 32;
/** Read, written or checksummed between two turns of the event loop. */
export const SLICE_BYTES = 256 * 1024;

export const RECORD_BYTES = 32;
/** `link` is the bucket's previous record while a table fills, and then the record's own number. */
export const RECORD = {
  hash: 0,
  link: 4,
  topicId: 8,
  partition: 12,
  offset: 16,
  time: 24,
} as const;

/** What is fixed when an index is created. */
export interface Shape {
  readonly entriesPerFile: number;
  readonly buckets: number;
  readonly hashSeed: number;
}

const MAGIC = { checkpoint: "VarveKC\n", keys: "VarveKF\n", journal: "VarveKJ\n" } as const;

/** Begins every file. `number` is a table's; the checkpoint's is that of the table being filled. */
export function encodeHeader(kind: keyof typeof MAGIC, shape: Shape, number: number): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, MAGIC[kind]);
  [VERSION, shape.entriesPerFile, shape.buckets, shape.hashSeed].forEach((word, i) => {
    header.writeUInt32LE(word, 8 + 4 * i);
  });
  header.writeDoubleLE(number, 24);
  return header;
}

export function decodeHeader(
  kind: keyof typeof MAGIC,
  bytes: Buffer,
): { version: number; shape: Shape; number: number } | undefined {
  if (bytes.length < HEADER_BYTES || bytes.toString("latin1", 0, 8) !== MAGIC[kind]) {
    return undefined;
  }
  const word = (i: number): number => bytes.readUInt32LE(8 + 4 * i);
  const shape = { entriesPerFile: word(1), buckets: word(2), hashSeed: word(3) };
  return { version: word(0), shape, number: bytes.readDoubleLE(24) };
}

export async function checkHeader(file: DiskFile, path: string, expected: Buffer): Promise<void> {
  const header = await readFully(file, path, Buffer.alloc(HEADER_BYTES), 0);
  if (!header.equals(expected)) throw damaged(path, "its header is not the one written");
}

export async function readFully(
  file: DiskFile,
  path: string,
  into: Buffer,
  at: number,
): Promise<Buffer> {
  if ((await file.read(into, at)) === into.length) return into;
  throw damaged(path, `it ends before byte ${at + into.length}`);
}

export function nameOf(number: number, kind: "keys" | "journal" | "dropped"): string {
  return `${String(number).padStart(12, "0")}.${kind}`;
}

export function parseName(name: string): { number: number; kind: string } | undefined {
  const [, digits, kind] = /^(\d{12})\.(keys|journal|dropped)$/.exec(name) ?? [];
  return kind === undefined ? undefined : { number: Number(digits), kind };
}
