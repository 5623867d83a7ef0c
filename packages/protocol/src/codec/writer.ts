import { setInt16, setInt32, setInt64 } from "../bytes.ts";

const FIRST_BYTES = 128;
const LARGEST_BYTES = 64 * 1024;
/** Below this a copy costs less than one more chunk for the socket to write. */
const COPY_BELOW_BYTES = 512;

/** Writes a message's primitives in order, as a list of chunks. It never moves what it has written. */
export class Writer {
  readonly #chunks: Uint8Array[] = [];
  #chunkedBytes = 0;
  #bytes = Buffer.allocUnsafe(FIRST_BYTES);
  #start = 0;
  #at = 0;

  get sizeBytes(): number {
    return this.#chunkedBytes + this.#at - this.#start;
  }

  int8(value: number): void {
    const at = this.#claim(1);
    this.#bytes[at] = value;
  }

  int16(value: number): void {
    const at = this.#claim(2);
    setInt16(this.#bytes, at, value);
  }

  int32(value: number): void {
    const at = this.#claim(4);
    setInt32(this.#bytes, at, value);
  }

  int64(value: number): void {
    const at = this.#claim(8);
    setInt64(this.#bytes, at, value);
  }

  uvarint(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.int8(rest | 0x80);
    this.int8(rest);
  }

  text(value: string, length: number, encoding: "utf8" | "hex"): void {
    const at = this.#claim(length);
    this.#bytes.write(value, at, length, encoding);
  }

  /** Unless it is small, `bytes` itself becomes one of the chunks. */
  chunk(bytes: Uint8Array): void {
    if (bytes.length < COPY_BELOW_BYTES) {
      const at = this.#claim(bytes.length);
      this.#bytes.set(bytes, at);
      return;
    }
    this.#cut();
    this.#chunks.push(bytes);
    this.#chunkedBytes += bytes.length;
  }

  finish(): Uint8Array[] {
    this.#cut();
    return this.#chunks;
  }

  /** May replace `#bytes`, so call it before reading that. */
  #claim(length: number): number {
    if (this.#at + length > this.#bytes.length) {
      this.#cut();
      this.#bytes = Buffer.allocUnsafe(
        Math.max(length, Math.min(this.#bytes.length * 4, LARGEST_BYTES)),
      );
      this.#start = this.#at = 0;
    }
    this.#at += length;
    return this.#at - length;
  }

  #cut(): void {
    if (this.#at === this.#start) return;
    this.#chunks.push(this.#bytes.subarray(this.#start, this.#at));
    this.#chunkedBytes += this.#at - this.#start;
    this.#start = this.#at;
  }
}
