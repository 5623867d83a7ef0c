// Walks a segment's frames and says what it finds. What that means is for its callers to decide.

import { BLOCK_BYTES, type ByteRange } from "../disk/disk.ts";
import { checksum } from "../format/crc.ts";
import {
  FRAME_HEADER_BYTES,
  frameBytes,
  type FrameCodec,
  type FrameHeader,
  PADDING,
} from "../format/frame.ts";
import { type ReadRange, ReadAhead } from "./read-ahead.ts";

const NOTHING = Buffer.alloc(0);
const ZERO_BLOCK = Buffer.alloc(BLOCK_BYTES);

export interface ScanSource {
  readonly codec: FrameCodec;
  readonly segmentEnd: number;
  /** Bytes that are the scan's to keep. It asks for one range at a time. */
  readonly read: ReadRange;
  /** The first position from this one on that may hold anything but zeros. */
  nextData?(position: number): number;
}

export interface GoodFrame extends ByteRange {
  readonly kind: "frame";
  readonly header: FrameHeader;
  readonly payload: Buffer;
}

/** Bytes that are no frame, up to where frames resume. */
export interface BadBytes extends ByteRange {
  readonly kind: "frame-header" | "payload";
  /** From here to `end` there are only zeros. */
  readonly blankFrom: number;
}

export async function* scan(
  source: ScanSource,
  { start, end }: ByteRange,
): AsyncGenerator<GoodFrame | BadBytes, void> {
  await using reader = new ReadAhead(source.read, end);
  const window = new Window(source, reader);
  for (let position = start; position < end;) {
    const payloadStart = position + FRAME_HEADER_BYTES;
    if (!window.reaches(payloadStart)) await window.load(position, payloadStart);
    const header = window.headerAt(position);
    if (!header) {
      const bad = await findNextFrame(source, window, position, end);
      position = bad.end;
      yield bad;
      continue;
    }

    const range = { start: position, end: position + frameBytes(header.payloadBytes) };
    position = range.end;
    if (header.type === PADDING) {
      yield { kind: "frame", start: range.start, end: range.end, header, payload: NOTHING };
      continue;
    }
    const payloadEnd = payloadStart + header.payloadBytes;
    if (!window.reaches(payloadEnd)) await window.load(payloadStart, payloadEnd);
    const payload = window.slice(payloadStart, payloadEnd);
    yield checksum(payload) === header.payloadCrc
      ? { kind: "frame", start: range.start, end: range.end, header, payload }
      : { kind: "payload", ...range, blankFrom: range.end };
  }
}

/** A bad header's length cannot be trusted, so every aligned position behind it is tried. */
async function findNextFrame(
  source: ScanSource,
  window: Window,
  start: number,
  limit: number,
): Promise<BadBytes> {
  let blankFrom = start;
  let position = start;
  while (position < limit) {
    if (!window.reaches(position + FRAME_HEADER_BYTES)) {
      position = source.nextData?.(position) ?? position;
      if (position >= limit) break;
      await window.load(position, position + FRAME_HEADER_BYTES);
    }
    if (position % BLOCK_BYTES === 0 && window.isBlank(position, BLOCK_BYTES)) {
      position += BLOCK_BYTES;
    } else if (window.headerAt(position)) {
      break;
    } else {
      if (!window.isBlank(position, FRAME_HEADER_BYTES)) blankFrom = position + FRAME_HEADER_BYTES;
      position += FRAME_HEADER_BYTES;
    }
  }
  return { kind: "frame-header", start, end: Math.min(position, limit), blankFrom };
}

/** The part of the segment that is in memory. It only moves forward. */
class Window {
  readonly #source: ScanSource;
  readonly #reader: ReadAhead;
  #bytes: Buffer = NOTHING;
  #start = 0;

  constructor(source: ScanSource, reader: ReadAhead) {
    this.#source = source;
    this.#reader = reader;
  }

  reaches(end: number): boolean {
    return end <= this.#start + this.#bytes.length;
  }

  /** Takes in the range, and whatever has been read with it. */
  async load(start: number, end: number): Promise<void> {
    this.#bytes = await this.#reader.from(start, end);
    this.#start = start;
  }

  slice(start: number, end: number): Buffer {
    return this.#bytes.subarray(start - this.#start, end - this.#start);
  }

  headerAt(position: number): FrameHeader | undefined {
    const header = this.#source.codec.decode(position, this.#bytes, position - this.#start);
    const fits = header && position + frameBytes(header.payloadBytes) <= this.#source.segmentEnd;
    return fits ? header : undefined;
  }

  isBlank(position: number, length: number): boolean {
    const at = position - this.#start;
    return (
      this.reaches(position + length) &&
      ZERO_BLOCK.compare(this.#bytes, at, at + length, 0, length) === 0
    );
  }
}
