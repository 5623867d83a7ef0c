import { compressFrame, decompressFrame } from "lz4-napi";
import { inflatesPast } from "../errors.ts";

const MAGIC = 0x184d2204;
const HAS_DICTIONARY = 0x01;
const HAS_CHECKSUM = 0x04;
const HAS_SIZE = 0x08;
const HAS_BLOCK_CHECKSUMS = 0x10;
const STORED = 0x80000000;
const MIN_MATCH = 4;

export function deflate(bytes: Buffer): Promise<Buffer> {
  return compressFrame(bytes);
}

export async function inflate(bytes: Buffer, maxBytes: number): Promise<Buffer> {
  // The library has no cap. The blocks' headers usually prove that the frame fits; only when they
  // do not is it worth measuring exactly.
  if (frameSize(bytes, blockBound) > maxBytes && frameSize(bytes, blockSize) > maxBytes) {
    throw inflatesPast(maxBytes);
  }
  return decompressFrame(bytes);
}

/** Adds up the blocks of the one frame that a batch holds. */
function frameSize(
  frame: Buffer,
  measure: (block: Buffer, maxBlockBytes: number) => number,
): number {
  if (frame.readUInt32LE(0) !== MAGIC) throw new RangeError("There is no frame.");
  const flags = frame.readUInt8(4);
  const maxBlockBytes = 2 ** (8 + 2 * ((frame.readUInt8(5) >> 4) & 7));
  let at = 7 + (flags & HAS_SIZE ? 8 : 0) + (flags & HAS_DICTIONARY ? 4 : 0);
  let size = 0;
  for (let word = frame.readUInt32LE(at); word !== 0; word = frame.readUInt32LE(at)) {
    const block = frame.subarray(at + 4, at + 4 + (word & ~STORED));
    size += word & STORED ? block.length : measure(block, maxBlockBytes);
    at += 4 + block.length + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  if (at + (flags & HAS_CHECKSUM ? 8 : 4) !== frame.length) {
    throw new RangeError("The frame does not end with the batch.");
  }
  return size;
}

function blockBound(_block: Buffer, maxBlockBytes: number): number {
  return maxBlockBytes;
}

/** A block is a run of sequences: a token, literals and, but for the last, a match. */
function blockSize(block: Buffer): number {
  let at = 0;
  const extended = (nibble: number): number => {
    let length = nibble;
    for (let byte = nibble === 15 ? 255 : 0; byte === 255; length += byte)
      byte = block.readUInt8(at++);
    return length;
  };
  let size = 0;
  while (at < block.length) {
    const token = block.readUInt8(at++);
    const literals = extended(token >> 4);
    size += literals;
    at += literals + 2;
    if (at <= block.length) size += MIN_MATCH + extended(token & 15);
  }
  return size;
}
