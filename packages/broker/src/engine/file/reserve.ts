// How the log's reserve is shared out on a full disk, in parts of a segment. Each use stops early
// enough to leave room for those that do more to free space.

import type { Reserve } from "../engine.ts";
import type { FileSettings } from "./settings.ts";

/** All of it: enough to relocate a half-dead segment when another program has taken the last byte. */
export const RESERVE_SHARE = 3 / 4;

export const LEAVES = {
  /** For deletions and trims. */
  relocation: 1 / 16,
  /** These two free nothing by themselves: what they kill must then be relocated. */
  compaction: 1 / 16 + 1 / 2,
  progress: 1 / 16 + 1 / 2,
} as const;

/** The log's `reserve` option for a commit. */
export function reserveFor(
  { segmentBytes }: FileSettings,
  reserve: Reserve | undefined,
): boolean | number {
  return reserve === "progress"
    ? (RESERVE_SHARE - LEAVES.progress) * segmentBytes
    : reserve === "freeing";
}
