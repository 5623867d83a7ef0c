import { type Encoding, SNIFF_BYTES, Utf16Transcoder, encodingOf } from "./encoding.ts";

const [TAB, LF, CR, SPACE] = [0x09, 0x0a, 0x0d, 0x20];

export interface Line {
  /** From 1, counting blank lines too, as an editor does. */
  readonly number: number;
  readonly bytes: Buffer;
}

export interface LineOptions {
  readonly maxBytes: number;
  /** Cut at each LF and change nothing else. */
  readonly raw: boolean;
}

/** The message follows "Line 7 of FILE". */
export class LineError extends Error {
  readonly line: number;

  constructor(line: number, message: string, options?: ErrorOptions) {
    super(message, options);
    this.line = line;
  }
}

/**
 * The lines of a file however it was saved, a group for each chunk: without byte-order marks,
 * line endings or blank lines, and UTF-16 as UTF-8. Every line before a bad one is yielded.
 */
export async function* readLines(
  input: AsyncIterable<Buffer>,
  { maxBytes, raw }: LineOptions,
): AsyncGenerator<Line[]> {
  let number = 1;
  let pieces: Buffer[] = [];
  let lengthBytes = 0;

  const finish = (lines: Line[]): void => {
    const whole = pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces);
    const bytes = raw ? whole : withoutMarks(whole);
    if (raw || !isBlank(bytes)) lines.push({ number, bytes });
    number++;
    pieces = [];
    lengthBytes = 0;
  };

  for await (const chunk of raw ? input : asUtf8(input, () => number)) {
    const lines: Line[] = [];
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(LF, start);
      const end = newline < 0 ? chunk.length : newline;
      pieces.push(chunk.subarray(start, end));
      lengthBytes += end - start;
      if (lengthBytes > maxBytes) break;
      if (newline >= 0) finish(lines);
      start = end + 1;
    }
    yield lines;
    if (lengthBytes > maxBytes) {
      throw new LineError(number, `is longer than any message can be; put one on each line.`);
    }
  }

  const last: Line[] = [];
  if (lengthBytes > 0) finish(last);
  if (!raw && last[0]?.number === 1 && last[0].bytes.includes(CR)) {
    throw new LineError(1, "has lines that end in CR alone; save with LF or CRLF, or pass --raw.");
  }
  yield last;
}

async function* asUtf8(input: AsyncIterable<Buffer>, line: () => number): AsyncGenerator<Buffer> {
  let transcoder: Utf16Transcoder | undefined;
  let encoding: Encoding | undefined;
  for await (const chunk of withWholeStart(input)) {
    encoding ??= encodingOf(chunk);
    if (encoding === "utf-8") {
      yield chunk;
    } else if (encoding === "utf-16le" || encoding === "utf-16be") {
      transcoder ??= new Utf16Transcoder(encoding);
      yield transcoder.push(chunk);
      if (transcoder.broken) break;
    } else {
      const name = encoding === "utf-32" ? "UTF-32" : "UTF-16 without a byte-order mark";
      throw new LineError(1, `looks like ${name}; save the file as UTF-8, or pass --raw.`);
    }
  }
  if (transcoder?.broken || transcoder?.incomplete) {
    throw new LineError(line(), "has half a UTF-16 character; save the file again, as UTF-8.");
  }
}

/** A pipe may deliver even a byte-order mark in pieces. A short typed line must not wait. */
async function* withWholeStart(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let start: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of input) {
    if (start === undefined) {
      yield chunk;
      continue;
    }
    start = Buffer.concat([start, chunk]);
    if (start.length < SNIFF_BYTES && !start.includes(LF)) continue;
    yield start;
    start = undefined;
  }
  if (start !== undefined) yield start;
}

/** Files that were joined have a mark on later lines too, and twice converted ones CR CR LF. */
function withoutMarks(line: Buffer): Buffer {
  let start = 0;
  let end = line.length;
  while (line[start] === 0xef && line[start + 1] === 0xbb && line[start + 2] === 0xbf) start += 3;
  while (end > start && line[end - 1] === CR) end--;
  return end - start === line.length ? line : line.subarray(start, end);
}

function isBlank(line: Buffer): boolean {
  return line.every((byte) => byte === SPACE || byte === TAB);
}
