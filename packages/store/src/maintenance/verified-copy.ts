// Reading a part of a segment for a backup.

import type { ByteRange } from "../disk/disk.ts";
import { damageError } from "../read/damage.ts";
import { scan } from "../read/scan.ts";
import { damageOf, type Source } from "../read/source.ts";
import type { Segment } from "../segments/segment.ts";

const PIECE_BYTES = 1024 * 1024;

/**
 * Gives `take` every byte of a range of whole frames. These are the very bytes
 * that are verified: at the first damage it throws, and what was taken must not be relied on.
 */
export async function readVerified(
  source: Source,
  segment: Segment,
  range: ByteRange,
  take: (bytes: Buffer, position: number) => Promise<void>,
): Promise<void> {
  let reached = range.start;
  const pass = async (start: number, end: number): Promise<Buffer> => {
    const bytes = await source.withFile(segment, (open) => open.read(start, end));
    await take(bytes, start);
    reached = Math.max(reached, end);
    return bytes;
  };
  // A scan leaps over padding, and the copy must be the same there too.
  const catchUp = async (end: number): Promise<void> => {
    while (reached < end) await pass(reached, Math.min(reached + PIECE_BYTES, end));
  };
  const read = (start: number, end: number): Promise<Buffer> =>
    catchUp(start).then(() => pass(start, end));

  const { codec } = source.context;
  for await (const found of scan({ codec, segmentEnd: segment.end, read }, range)) {
    if (found.kind !== "frame") throw damageError(damageOf(segment, found));
  }
  await catchUp(range.end);
}
