import type { CommitLog } from "@varve/store";
import type { Committer } from "../committer.ts";
import type { DamageMet } from "../damage-met.ts";
import type { Indexes } from "../indexes/indexes.ts";
import type { FileSettings } from "../settings.ts";

/** A copy is committed in pieces of this size, so that no send waits long behind one. */
const PIECE_BYTES = 1024 * 1024;

/** What reclaiming works with. */
export interface Workspace {
  readonly log: CommitLog;
  readonly indexes: Indexes;
  readonly committer: Committer;
  readonly settings: FileSettings;
  readonly damage: DamageMet;
}

/** Small enough, too, for the reserve of a full disk. */
export function pieceBytes({ log, settings }: Workspace): number {
  return Math.min(PIECE_BYTES, log.maxCommitBytes, settings.segmentBytes / 4);
}
