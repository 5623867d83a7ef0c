// The bytes of a frame. docs/log-format.md is the specification.

import { checksum } from "./crc.ts";
import { readUint64, writeUint64 } from "./numbers.ts";

/** Also the alignment of frames, so that any gap has room for a padding frame. */
export const FRAME_HEADER_BYTES = 32;

export const DATA = 1;
/** Fills a block or a segment. Its payload is not checked, and need not be written. */
export const PADDING = 2;
/** Empty. It records how far an idle log was synced. */
export const MARK = 3;

export const STARTS_COMMIT = 1;
export const ENDS_COMMIT = 2;
export const WHOLE_COMMIT = STARTS_COMMIT | ENDS_COMMIT;

export interface FrameHeader {
  readonly type: number;
  readonly flags: number;
  readonly payloadBytes: number;
  readonly payloadCrc: number;
  /** How far the log was synced when this frame was written. */
  readonly flushed: number;
  readonly storeTime: number;
  readonly epoch: number;
}

const AT = {
  payloadBytes: 0,
  payloadCrc: 4,
  flushed: 8,
  storeTime: 16,
  type: 22,
  flags: 23,
  epoch: 24,
  headerCrc: 28,
} as const;

const POSITION_BYTES = 8;

/** The room that a payload of this size takes in the log. */
export function frameBytes(payloadBytes: number): number {
  return (Math.ceil(payloadBytes / FRAME_HEADER_BYTES) + 1) * FRAME_HEADER_BYTES;
}

/**
 * Reads and writes one log's frame headers. Their checksum also covers the log's id and the frame's
 * position, so a frame is valid nowhere but where it was written.
 */
export class FrameCodec {
  readonly #seed: number;
  readonly #scratch = Buffer.alloc(POSITION_BYTES + FRAME_HEADER_BYTES);
  readonly #header = this.#scratch.subarray(POSITION_BYTES);
  readonly #covered = this.#scratch.subarray(0, POSITION_BYTES + AT.headerCrc);

  constructor(logId: Uint8Array) {
    this.#seed = checksum(logId);
  }

  /** The result is valid until the next call. */
  encode(position: number, fields: FrameHeader): Buffer {
    const header = this.#header;
    header.writeUInt32LE(fields.payloadBytes, AT.payloadBytes);
    header.writeUInt32LE(fields.payloadCrc, AT.payloadCrc);
    writeUint64(header, fields.flushed, AT.flushed);
    header.writeUIntLE(fields.storeTime, AT.storeTime, 6);
    header[AT.type] = fields.type;
    header[AT.flags] = fields.flags;
    header.writeUInt32LE(fields.epoch, AT.epoch);
    header.writeUInt32LE(this.#headerCrc(position), AT.headerCrc);
    return header;
  }

  /** A padding frame's header, for the room from `start` to `end`, between two commits. */
  encodeFiller(start: number, end: number, storeTime: number, epoch: number): Buffer {
    const payloadBytes = end - start - FRAME_HEADER_BYTES;
    const fields = { type: PADDING, flags: WHOLE_COMMIT, payloadCrc: 0, flushed: 0 };
    return Buffer.from(this.encode(start, { ...fields, payloadBytes, storeTime, epoch }));
  }

  /** The header at `bytes[at]`, if those bytes are one that was written at `position`. */
  decode(position: number, bytes: Buffer, at: number): FrameHeader | undefined {
    const type = bytes[at + AT.type] ?? 0;
    if (type < DATA || type > MARK || at + FRAME_HEADER_BYTES > bytes.length) return undefined;
    const header = this.#header;
    bytes.copy(header, 0, at, at + FRAME_HEADER_BYTES);
    if (header.readUInt32LE(AT.headerCrc) !== this.#headerCrc(position)) return undefined;
    return {
      type,
      flags: header.readUInt8(AT.flags),
      payloadBytes: header.readUInt32LE(AT.payloadBytes),
      payloadCrc: header.readUInt32LE(AT.payloadCrc),
      flushed: readUint64(header, AT.flushed),
      storeTime: header.readUIntLE(AT.storeTime, 6),
      epoch: header.readUInt32LE(AT.epoch),
    };
  }

  #headerCrc(position: number): number {
    writeUint64(this.#scratch, position, 0);
    return checksum(this.#covered, this.#seed);
  }
}
