import { StoreError } from "../errors.ts";
import { FRAME_HEADER_BYTES, STARTS_COMMIT } from "../format/frame.ts";
import type { Source } from "../read/source.ts";
import { firstFrameOf } from "../segments/segment.ts";

/** Throws unless `position` lies between two commits. */
export async function requireCommitBoundary(source: Source, position: number): Promise<void> {
  const { table, pointers, codec } = source.context;
  if (position === pointers.written) return;
  // The end of a commit that fills its segment is the start of the next, before its header.
  const starting = table.at(position);
  const at = starting?.start === position ? firstFrameOf(starting) : position;
  if (at === pointers.written) return;

  const segment = source.segmentOf(at);
  const header = codec.decode(at, await source.bytes(segment, at, at + FRAME_HEADER_BYTES), 0);
  if (!header) throw await source.explain(segment, at);
  if (!(header.flags & STARTS_COMMIT)) {
    const message = `Position ${position} lies inside a commit. Truncate at the commit's first frame.`;
    throw new StoreError("STORE_INVALID_ARGUMENT", message, { position });
  }
}
