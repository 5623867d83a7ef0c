// What an index's checkpoint says about the log that it covers.

import type { CommitLog } from "@varve/store";
import { hasCode } from "../errors.ts";

const VERSION = 1;
const MARK_BYTES = 46;

/** A frame, told apart from any other that a truncated or restored log might have in its place. */
export interface FrameIdentity {
  readonly position: number;
  readonly storeTime: number;
  readonly epoch: number;
}

export interface Mark {
  /** The index has every frame before this position. */
  readonly position: number;
  /** It has nothing of any frame from here on. Only the key index can stop partway through some. */
  readonly reach: number;
  /** The last frame that had been applied to any index. */
  readonly witness: FrameIdentity | undefined;
}

export const NO_MARK: Mark = { position: 0, reach: 0, witness: undefined };

export function encodeMark(logId: string, { position, reach, witness }: Mark): Buffer {
  const bytes = Buffer.alloc(MARK_BYTES);
  bytes.writeUInt16LE(VERSION, 0);
  bytes.write(logId, 2, "hex");
  bytes.writeUIntLE(position, 18, 6);
  // No frame starts at 0, where the first segment has its header.
  bytes.writeUIntLE(witness?.position ?? 0, 24, 6);
  bytes.writeUIntLE(witness?.storeTime ?? 0, 30, 6);
  bytes.writeUInt32LE(witness?.epoch ?? 0, 36);
  bytes.writeUIntLE(reach, 40, 6);
  return bytes;
}

export function positionIn(mark: Buffer | undefined): number {
  return mark?.length === MARK_BYTES ? mark.readUIntLE(18, 6) : 0;
}

export function reachIn(mark: Buffer): number {
  return mark.readUIntLE(40, 6);
}

/** The mark, or why the index that has it does not belong to this log. */
export async function checkMark(log: CommitLog, bytes: Buffer | undefined): Promise<Mark | string> {
  if (!bytes) return NO_MARK;
  if (bytes.length !== MARK_BYTES || bytes.readUInt16LE(0) !== VERSION) {
    return "was written by another release";
  }
  if (bytes.toString("hex", 2, 18) !== log.id) return "belongs to another log";
  const [position, reach] = [positionIn(bytes), reachIn(bytes)];
  const witness = {
    position: bytes.readUIntLE(24, 6),
    storeTime: bytes.readUIntLE(30, 6),
    epoch: bytes.readUInt32LE(36),
  };
  if (Math.max(reach, witness.position) > log.pointers.committed) return "is ahead of the log";
  if (witness.position === 0) return { position, reach, witness: undefined };
  return (await holds(log, witness))
    ? { position, reach, witness }
    : "covers another history of the log";
}

async function holds(log: CommitLog, witness: FrameIdentity): Promise<boolean> {
  try {
    const { storeTime, epoch } = await log.read(witness.position);
    return storeTime === witness.storeTime && epoch === witness.epoch;
  } catch (error) {
    if (hasCode(error, "STORE_NO_FRAME")) return false;
    // Neither speaks against the index, and after damage it knows more than the log does.
    if (hasCode(error, "STORE_SEGMENT_REMOVED") || hasCode(error, "STORE_DAMAGED")) return true;
    throw error;
  }
}
