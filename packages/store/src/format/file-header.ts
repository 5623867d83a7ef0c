// What every file of a log begins with: magic, version, checksum, length and the log's id.

import { StoreError } from "../errors.ts";
import { checksum } from "./crc.ts";
import { blockCeiling } from "./numbers.ts";

export const LOG_ID_BYTES = 16;

const VERSION = 1;
const AT = { magic: 0, version: 8, crc: 12, bodyBytes: 16, logId: 20, body: 36 } as const;

export type Magic = "VARVESEG" | "VARVECKP";

export interface FileHeader {
  readonly logId: Buffer;
  readonly body: Buffer;
}

/** A whole number of blocks. */
export function encodeFileHeader(magic: Magic, { logId, body }: FileHeader): Buffer {
  const end = AT.body + body.length;
  const bytes = Buffer.alloc(blockCeiling(end));
  bytes.write(magic, AT.magic, "latin1");
  bytes.writeUInt32LE(VERSION, AT.version);
  bytes.writeUInt32LE(body.length, AT.bodyBytes);
  logId.copy(bytes, AT.logId);
  body.copy(bytes, AT.body);
  bytes.writeUInt32LE(checksum(bytes.subarray(AT.bodyBytes, end)), AT.crc);
  return bytes;
}

/** `undefined` unless the header is intact. Throws if another release wrote it. */
export function decodeFileHeader(
  magic: Magic,
  bytes: Buffer,
  file: string,
): FileHeader | undefined {
  if (bytes.length < AT.body || !hasMagic(magic, bytes)) return undefined;
  const version = bytes.readUInt32LE(AT.version);
  if (version !== VERSION) {
    const message =
      `${file} has format version ${version}, and this release reads version ${VERSION}. ` +
      "Open it with the release that wrote it, or a later one.";
    throw new StoreError("STORE_UNKNOWN_VERSION", message, { file });
  }
  const end = AT.body + bytes.readUInt32LE(AT.bodyBytes);
  if (end > bytes.length) return undefined;
  if (bytes.readUInt32LE(AT.crc) !== checksum(bytes.subarray(AT.bodyBytes, end))) return undefined;
  return {
    logId: Buffer.from(bytes.subarray(AT.logId, AT.body)),
    body: bytes.subarray(AT.body, end),
  };
}

/** Whether a header that is not intact still shows where it came from. */
export function resembles(magic: Magic, logId: Buffer, bytes: Buffer): boolean {
  return hasMagic(magic, bytes) || logId.equals(bytes.subarray(AT.logId, AT.body));
}

function hasMagic(magic: Magic, bytes: Buffer): boolean {
  return bytes.toString("latin1", AT.magic, AT.version) === magic;
}
