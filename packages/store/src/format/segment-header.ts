import { BLOCK_BYTES, type ByteRange } from "../disk/disk.ts";
import { decodeFileHeader, encodeFileHeader } from "./file-header.ts";
import { readUint64, writeUint64 } from "./numbers.ts";

/** A block of its own, so that no write of a frame can tear it. It counts in positions. */
export const SEGMENT_HEADER_BYTES = BLOCK_BYTES;

export interface SegmentHeader extends ByteRange {
  readonly logId: Buffer;
}

export function encodeSegmentHeader({ logId, start, end }: SegmentHeader): Buffer {
  const body = Buffer.alloc(16);
  writeUint64(body, start, 0);
  writeUint64(body, end - start, 8);
  return encodeFileHeader("VARVESEG", { logId, body });
}

export function decodeSegmentHeader(bytes: Buffer, file: string): SegmentHeader | undefined {
  const header = decodeFileHeader("VARVESEG", bytes, file);
  if (!header) return undefined;
  const start = readUint64(header.body, 0);
  return { logId: header.logId, start, end: start + readUint64(header.body, 8) };
}
