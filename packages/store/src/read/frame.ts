// Reading one frame by its position.

import { checksum } from "../format/crc.ts";
import {
  DATA,
  ENDS_COMMIT,
  FRAME_HEADER_BYTES,
  frameBytes,
  type FrameHeader,
  STARTS_COMMIT,
} from "../format/frame.ts";
import type { Frame } from "../log/types.ts";
import { damageError } from "./damage.ts";
import { noFrame, type Source } from "./source.ts";

/** The size is unknown until the header is read. Most frames then need no second read. */
const FIRST_READ_BYTES = 8192;

export async function readFrame(source: Source, position: number): Promise<Frame> {
  const segment = source.segmentOf(position);
  const limit = Math.min(segment.end, source.context.pointers.committed);
  const front = await source.bytes(segment, position, Math.min(position + FIRST_READ_BYTES, limit));
  const header = source.context.codec.decode(position, front, 0);
  if (!header) throw await source.explain(segment, position);
  if (header.type !== DATA) throw noFrame(position);

  const length = FRAME_HEADER_BYTES + header.payloadBytes;
  const bytes =
    length <= front.length ? front : await source.bytes(segment, position, position + length);
  const payload = bytes.subarray(FRAME_HEADER_BYTES, length);
  const frame = frameOf(position, header, payload);
  if (checksum(payload) !== header.payloadCrc) {
    throw damageError({ kind: "payload", file: segment.path, start: position, end: frame.end });
  }
  return frame;
}

export function frameOf(position: number, header: FrameHeader, payload: Buffer): Frame {
  return {
    position,
    end: position + frameBytes(header.payloadBytes),
    payload,
    storeTime: header.storeTime,
    epoch: header.epoch,
    startsCommit: (header.flags & STARTS_COMMIT) !== 0,
    endsCommit: (header.flags & ENDS_COMMIT) !== 0,
  };
}
