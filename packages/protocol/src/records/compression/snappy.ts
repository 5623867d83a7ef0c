import { compress, uncompress } from "snappy";
import { inflatesPast } from "../errors.ts";

/** Java's clients frame snappy: this magic, two versions, then blocks that each have a length. */
const XERIAL_MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
const XERIAL_HEADER_BYTES = 16;

/** Raw, which every client reads. */
export function deflate(bytes: Buffer): Promise<Buffer> {
  return compress(bytes);
}

export async function inflate(bytes: Buffer, maxBytes: number): Promise<Buffer> {
  // The library allocates whatever a block declares, so the declarations are added up first.
  let size = 0;
  for (const block of blocksOf(bytes)) size += declaredSize(block);
  if (size > maxBytes) throw inflatesPast(maxBytes);
  if (!isFramed(bytes)) return inflateBlock(bytes);

  const inflated = Buffer.allocUnsafe(size);
  let filled = 0;
  for (const block of blocksOf(bytes)) filled += (await inflateBlock(block)).copy(inflated, filled);
  return inflated.subarray(0, filled);
}

async function inflateBlock(block: Buffer): Promise<Buffer> {
  const inflated = await uncompress(block, { asBuffer: true });
  return typeof inflated === "string" ? Buffer.from(inflated) : inflated;
}

function isFramed(bytes: Buffer): boolean {
  return XERIAL_MAGIC.equals(bytes.subarray(0, XERIAL_MAGIC.length));
}

function* blocksOf(bytes: Buffer): Generator<Buffer> {
  if (!isFramed(bytes)) {
    yield bytes;
    return;
  }
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    if (end > bytes.length) throw new RangeError("A block runs past the end.");
    yield bytes.subarray(at + 4, end);
    at = end;
  }
}

function declaredSize(block: Buffer): number {
  let size = 0;
  for (let at = 0; at < 5; at++) {
    const byte = block.readUInt8(at);
    size += (byte & 0x7f) * 2 ** (7 * at);
    if (byte < 0x80) return size;
  }
  throw new RangeError("A block's size is too long.");
}
