import { SIZE_PREFIX_BYTES } from "@varve/protocol";

/** Far above any reply that this client asks for, and below what text such as "HTTP" reads as. */
const FRAME_BYTES_MAX = 128 * 1024 * 1024;

/** Cuts a stream into size-prefixed frames, copying each byte at most once. Frames may be kept. */
export class FrameReader {
  #prefix: Buffer = Buffer.alloc(0);
  #frame: Buffer | undefined;
  #filled = 0;

  *push(chunk: Buffer): Generator<Buffer> {
    let rest = this.#prefix.length > 0 ? Buffer.concat([this.#prefix, chunk]) : chunk;
    for (;;) {
      if (this.#frame) {
        const frame = this.#frame;
        const copied = rest.copy(frame, this.#filled);
        this.#filled += copied;
        rest = rest.subarray(copied);
        if (this.#filled < frame.length) break;
        this.#frame = undefined;
        yield frame;
      }
      if (rest.length < SIZE_PREFIX_BYTES) break;
      const sizeBytes = rest.readUInt32BE();
      if (sizeBytes > FRAME_BYTES_MAX) throw new RangeError(`A reply claims ${sizeBytes} bytes.`);
      rest = rest.subarray(SIZE_PREFIX_BYTES);
      if (rest.length >= sizeBytes) {
        yield rest.subarray(0, sizeBytes);
        rest = rest.subarray(sizeBytes);
      } else {
        this.#frame = Buffer.allocUnsafe(sizeBytes);
        this.#filled = 0;
      }
    }
    this.#prefix = rest;
  }
}
