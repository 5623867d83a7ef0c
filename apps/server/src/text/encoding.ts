export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "utf-32" | "unmarked utf-16";

/** Enough of a file's start for `encodingOf`, unless a line ends sooner. */
export const SNIFF_BYTES = 8;

export function encodingOf(start: Buffer): Encoding {
  const text = start.toString("latin1", 0, SNIFF_BYTES);
  if (text.startsWith("\xFF\xFE\0\0") || text.startsWith("\0\0\xFE\xFF")) return "utf-32";
  if (text.startsWith("\xFF\xFE")) return "utf-16le";
  if (text.startsWith("\xFE\xFF")) return "utf-16be";
  const everyOtherIsZero = /^(?:\0[\s!-~]){4}|^(?:[\s!-~]\0){4}/.test(text);
  return everyOtherIsZero ? "unmarked utf-16" : "utf-8";
}

/** A whole file's text, without its byte-order mark. Bytes that make no sense become U+FFFD. */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  return new TextDecoder(encoding.startsWith("utf-16") ? encoding : "utf-8").decode(bytes);
}

/** Turns UTF-16 into UTF-8 a chunk at a time, and stops at the first half of a character. */
export class Utf16Transcoder {
  readonly #bigEndian: boolean;
  #held = Buffer.alloc(0);
  #broken = false;

  constructor(encoding: "utf-16le" | "utf-16be") {
    this.#bigEndian = encoding === "utf-16be";
  }

  /** Whether the last `push` returned only the text before some bytes that are not UTF-16. */
  get broken(): boolean {
    return this.#broken;
  }

  /** Whether the input so far ends inside a character. */
  get incomplete(): boolean {
    return this.#held.length > 0;
  }

  push(chunk: Buffer): Buffer {
    const bytes = Buffer.concat([this.#held, chunk]);
    const units = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
    const text = (this.#bigEndian ? units.swap16() : units)
      .toString("utf16le")
      .replace(/[\uD800-\uDBFF]$/, "");
    this.#held = bytes.subarray(text.length * 2);
    const lone = text.search(/\p{Surrogate}/u);
    this.#broken = lone >= 0;
    return Buffer.from(this.#broken ? text.slice(0, lone) : text);
  }
}
