// Copying needs room before it frees any.

import { BLOCK_BYTES } from "@varve/store";
import { noRoomToCopy } from "../errors.ts";
import { LEAVES } from "../reserve.ts";
import { pieceBytes, type Workspace } from "./workspace.ts";

export type Copying = "relocation" | "compaction";

/** What copying so many bytes takes of the log: each commit ends on a block. */
export function costOfCopying(work: Workspace, bytes: number): number {
  return bytes + BLOCK_BYTES * Math.ceil(bytes / pieceBytes(work));
}

/** What is allocated ahead, and what could be, less what this kind of copying must leave. */
export async function roomFor(work: Workspace, purpose: Copying): Promise<number> {
  const { disk, dataDir, segmentBytes } = work.settings;
  const free = Math.floor((await disk.space(dataDir)).freeBytes / segmentBytes);
  return (
    work.log.allocatedEnd - work.log.pointers.written + (free - LEAVES[purpose]) * segmentBytes
  );
}

export async function hasRoom(work: Workspace, purpose: Copying, bytes: number): Promise<boolean> {
  return costOfCopying(work, bytes) <= (await roomFor(work, purpose));
}

export async function requireRoom(work: Workspace, purpose: Copying, bytes: number): Promise<void> {
  if (!(await hasRoom(work, purpose, bytes))) throw noRoomToCopy(work.settings.dataDir);
}
