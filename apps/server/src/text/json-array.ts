import { isUtf8 } from "node:buffer";
import { type Line, LineError, type Position } from "./lines.ts";

const [LF, SPACE, QUOTE, COMMA, BACKSLASH] = [0x0a, 0x20, 0x22, 0x2c, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const STRING_OR_BLANKS = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g;

/**
 * The elements of one JSON array, each as a line of JSON with the number of the line it starts on.
 * They are cut out and never written anew, so a number keeps all its digits.
 */
export async function* readElements(
  input: AsyncIterable<Buffer>,
  maxBytes: number,
  position: Position,
): AsyncGenerator<Line[]> {
  const cutter = new ArrayCutter(maxBytes, position);
  for await (const chunk of input) {
    const elements: Line[] = [];
    try {
      cutter.push(chunk, elements);
    } finally {
      yield elements;
    }
  }
  cutter.end();
}

class ArrayCutter {
  readonly #maxBytes: number;
  readonly #position: Position;
  #state: "before" | "between" | "inside" | "after" = "before";
  #arrayLine = 0;
  #closingLine = 0;
  /** Of the element being cut. */
  #line = 0;
  #pieces: Buffer[] = [];
  #lengthBytes = 0;
  #depth = 0;
  #inString = false;
  #escaped = false;

  constructor(maxBytes: number, position: Position) {
    this.#maxBytes = maxBytes;
    this.#position = position;
  }

  push(chunk: Buffer, elements: Line[]): void {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (byte === LF) this.#position.line++;
      if (this.#state !== "inside") {
        if (byte <= SPACE || !this.#starts(byte, elements)) continue;
        start = at;
      }
      if (!this.#ends(byte)) continue;
      this.#keep(chunk.subarray(start, at));
      elements.push(this.#finish());
      this.#state = "between";
      if (byte === CLOSE_ARRAY) this.#close();
    }
    if (this.#state === "inside") this.#keep(chunk.subarray(start));
  }

  end(): void {
    if (this.#state === "after") return;
    const line = this.#state === "inside" ? this.#line : this.#position.line;
    throw new LineError(line, "is in a JSON array that never ends; check that the file is whole.");
  }

  /** Whether an element starts with this byte, which is in none so far. */
  #starts(byte: number, elements: Line[]): boolean {
    const { line } = this.#position;
    if (this.#state === "after") {
      // Then each line may have been meant as a message, so its parts are better not sent.
      if (this.#closingLine === this.#arrayLine) elements.length = 0;
      const cure = "give one array, or pass --raw to send each line as it is.";
      throw new LineError(line, `follows the end of a JSON array; ${cure}`);
    }
    if (this.#state === "before") {
      this.#arrayLine = line;
      if (byte === OPEN_ARRAY) this.#state = "between";
      return false;
    }
    if (byte === CLOSE_ARRAY) {
      this.#close();
      return false;
    }
    this.#state = "inside";
    this.#line = line;
    return true;
  }

  /** Whether this byte follows the element. */
  #ends(byte: number): boolean {
    if (this.#inString) {
      this.#inString = this.#escaped || byte !== QUOTE;
      this.#escaped = !this.#escaped && byte === BACKSLASH;
      return false;
    }
    if (this.#depth === 0 && (byte === COMMA || byte === CLOSE_ARRAY)) return true;
    if (byte === QUOTE) this.#inString = true;
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) this.#depth++;
    else if ((byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) && this.#depth > 0) this.#depth--;
    return false;
  }

  #close(): void {
    this.#state = "after";
    this.#closingLine = this.#position.line;
  }

  #keep(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#lengthBytes += piece.length;
    if (this.#lengthBytes <= this.#maxBytes) return;
    throw new LineError(this.#line, "starts an element longer than any message can be; split it.");
  }

  #finish(): Line {
    const bytes = Buffer.concat(this.#pieces.splice(0));
    this.#lengthBytes = 0;
    if (!isUtf8(bytes)) {
      throw new LineError(this.#line, "is not UTF-8, as JSON must be; save the file as UTF-8.");
    }
    const json = bytes.toString();
    try {
      JSON.parse(json);
    } catch (cause) {
      const fault = "starts an element that is not valid JSON; mend it, or pass --raw.";
      throw new LineError(this.#line, fault, { cause });
    }
    return { number: this.#line, bytes: Buffer.from(json.replace(STRING_OR_BLANKS, "$1")) };
  }
}
