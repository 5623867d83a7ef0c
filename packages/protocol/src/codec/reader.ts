import { getInt16, getInt32, getInt64, getUint8 } from "../bytes.ts";
import { ProtocolError } from "../errors.ts";

/** Reads a message's primitives in order. Nothing is read or allocated past the message's end. */
export class Reader {
  /** Array elements so far. Each may cost far more memory than the bytes that declared it. */
  elementCount = 0;
  readonly #bytes: Buffer;
  readonly #maxElements: number;
  #at = 0;
  #end: number;

  constructor(bytes: Buffer, maxElements: number) {
    this.#bytes = bytes;
    this.#end = bytes.length;
    this.#maxElements = maxElements;
  }

  int8(): number {
    return (getUint8(this.#bytes, this.skip(1)) << 24) >> 24;
  }

  int16(): number {
    return getInt16(this.#bytes, this.skip(2));
  }

  int32(): number {
    return getInt32(this.#bytes, this.skip(4));
  }

  /** Rounded beyond 2⁵³. */
  int64(): number {
    return getInt64(this.#bytes, this.skip(8));
  }

  uvarint(): number {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = getUint8(this.#bytes, this.skip(1));
      if (shift === 28 && byte > 7) break;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw malformed("a length or a tag is beyond 2^31");
  }

  text(length: number, encoding: "utf8" | "hex"): string {
    const start = this.skip(length);
    return this.#bytes.toString(encoding, start, start + length);
  }

  view(length: number): Buffer {
    const start = this.skip(length);
    return this.#bytes.subarray(start, start + length);
  }

  /** Accounts for an array before it is made. No element is shorter than a byte. */
  expectElements(count: number): void {
    if (count > this.#end - this.#at) {
      throw malformed(
        `an array declares ${count} elements where ${this.#end - this.#at} bytes are left`,
      );
    }
    this.elementCount += count;
    if (this.elementCount > this.#maxElements) {
      throw new ProtocolError(
        "PROTOCOL_TOO_LARGE",
        `The message has more than ${this.#maxElements} array elements. Split it into several.`,
      );
    }
  }

  /** Lets `read` see only the next `length` bytes, and continues after them. */
  within<T>(length: number, read: (reader: Reader) => T): T {
    const outerEnd = this.#end;
    this.#at = this.skip(length);
    this.#end = this.#at + length;
    const value = read(this);
    this.#at = this.#end;
    this.#end = outerEnd;
    return value;
  }

  /** Steps over `length` bytes, and returns where they start. */
  skip(length: number): number {
    const start = this.#at;
    if (length > this.#end - start) {
      throw malformed(
        `byte ${start} starts a field of ${length} bytes where ${this.#end - start} are left`,
      );
    }
    this.#at = start + length;
    return start;
  }
}

export function malformed(cause: string): ProtocolError {
  return new ProtocolError(
    "PROTOCOL_MALFORMED",
    `The message is malformed: ${cause}. Check that the other side speaks the Kafka protocol, without TLS.`,
  );
}
