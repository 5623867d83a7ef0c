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

/** The line that is being read. */
export interface Position {
  line: number;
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
 * The lines of a file, a group for each chunk: without byte-order marks, line endings or blank
 * lines. Every line before a bad one is yielded.
 */
export async function* readLines(
  input: AsyncIterable<Buffer>,
  { maxBytes, raw }: LineOptions,
  position: Position,
): AsyncGenerator<Line[]> {
  let pieces: Buffer[] = [];
  let lengthBytes = 0;

  const finish = (lines: Line[]): void => {
    const whole = pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces);
    const bytes = raw ? whole : withoutMarks(whole);
    if (raw || !isBlank(bytes)) lines.push({ number: position.line, bytes });
    position.line++;
    pieces = [];
    lengthBytes = 0;
  };

  for await (const chunk of input) {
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
      throw new LineError(
        position.line,
        `is longer than any message can be; put one on each line.`,
      );
    }
  }

  const last: Line[] = [];
  if (lengthBytes > 0) finish(last);
  if (!raw && last[0]?.number === 1 && last[0].bytes.includes(CR)) {
    throw new LineError(1, "has lines that end in CR alone; save with LF or CRLF, or pass --raw.");
  }
  yield last;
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
