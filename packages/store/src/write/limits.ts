import { FRAME_HEADER_BYTES } from "../format/frame.ts";
import { blockFloor } from "../format/numbers.ts";
import { SEGMENT_HEADER_BYTES } from "../format/segment-header.ts";

export const POOL_CHUNKS = 64;
const WAITING_BYTES_MIN = 256 * 1024 * 1024;

export interface WriteLimits {
  readonly chunkBytes: number;
  /** The most that may be written and not yet flushed. */
  readonly unsyncedBytes: number;
  /** The most that may wait for room. */
  readonly waitingBytes: number;
  readonly commitBytes: number;
  readonly payloadBytes: number;
}

export function limitsFor(sizes: { poolBytes: number; segmentBytes: number }): WriteLimits {
  const { poolBytes, segmentBytes } = sizes;
  const chunkBytes = blockFloor(poolBytes / POOL_CHUNKS);
  const usable = segmentBytes - SEGMENT_HEADER_BYTES;
  // Leases may pin half of the chunks. Of the other half, a few go to rounding at both ends.
  const unsyncedBytes = Math.min((POOL_CHUNKS / 2 - 4) * chunkBytes, 16 * segmentBytes);
  // With the padding at each segment's end, a commit can take nearly three times its size.
  const commitBytes = Math.min((POOL_CHUNKS / 8) * chunkBytes, 4 * usable);
  const payloadBytes = Math.min(commitBytes, usable) - FRAME_HEADER_BYTES;
  const waitingBytes = Math.max(WAITING_BYTES_MIN, 4 * poolBytes);
  return { chunkBytes, unsyncedBytes, waitingBytes, commitBytes, payloadBytes };
}
