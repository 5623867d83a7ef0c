// Copying needs room before it frees any. On a full disk it must not use up the room that the
// deletions and acknowledgements need, which are the other way out.

import { BLOCK_BYTES } from "@varve/store";
import { noRoomToCopy } from "../errors.ts";
import { pieceBytes, type Workspace } from "./workspace.ts";

/** The share of a segment that each kind of copying leaves untouched. */
const LEAVES = {
  relocation: 1 / 16,
  // It frees nothing by itself: the segments that it thins out must then be relocated.
  compaction: 1 / 16 + 1 / 2,
} as const;

export type Copying = keyof typeof LEAVES;

/** What copying so many bytes takes of the log: each commit ends on a block. */
export function costOfCopying(work: Workspace, bytes: number): number {
  return bytes + BLOCK_BYTES * Math.ceil(bytes / pieceBytes(work));
}

export async function hasRoom(work: Workspace, purpose: Copying, bytes: number): Promise<boolean> {
  const { disk, dataDir, segmentBytes } = work.settings;
  const needed = costOfCopying(work, bytes) + LEAVES[purpose] * segmentBytes;
  const allocatable =
    segmentBytes * Math.floor((await disk.space(dataDir)).freeBytes / segmentBytes);
  if (allocatable >= needed) return true;
  const { segments, pointers } = work.log.stats();
  return allocatable + (segments.at(-1)?.end ?? 0) - pointers.written >= needed;
}

export async function requireRoom(work: Workspace, purpose: Copying, bytes: number): Promise<void> {
  if (!(await hasRoom(work, purpose, bytes))) throw noRoomToCopy(work.settings.dataDir);
}
