import { SIZE_PREFIX_BYTES } from "@varve/protocol";
import type { BufferPool } from "./buffer-pool.ts";

/** A request up to this size is small: one read can bring all of it, and many more. */
export const SMALL_REQUEST_BYTES = 64 * 1024;

/**
 * Every connection reads here between requests, so an idle one holds no buffer. Sharing is safe
 * because each read is consumed before the next is made.
 */
const SCRATCH = Buffer.allocUnsafeSlow(SMALL_REQUEST_BYTES);
/** After a large request another is likely, and what lands in the scratch has to be copied. */
const SCRATCH_HEAD = SCRATCH.subarray(0, 4096);

export interface RequestSink {
  /** Whether a request of this size may be read now. If not, the reader waits for `resume`. */
  admit(size: number): boolean;
  /** The request is the first `size` bytes of `memory`, which the sink must give back to the pool. */
  request(memory: Buffer, size: number): void;
}

/** Cuts a stream into requests, each in a pooled buffer. Large ones are read straight into theirs. */
export class RequestReader {
  /** When the request that is partly read began, on the monotonic clock. */
  partialSince: number | undefined;

  readonly #pool: BufferPool;
  readonly #sink: RequestSink;
  #prefixBytes = 0;
  #size = 0;
  #memory: Buffer | undefined;
  #filled = 0;
  #inPlace: Buffer | undefined;
  #lastWasLarge = false;
  /** What arrived after the size of a request that was not admitted, until the socket was paused. */
  #backlog: Buffer | undefined;

  constructor(pool: BufferPool, sink: RequestSink) {
    this.#pool = pool;
    this.#sink = sink;
  }

  get blocked(): boolean {
    return this.#backlog !== undefined;
  }

  get backlogBytes(): number {
    return this.#backlog?.length ?? 0;
  }

  target(): Buffer {
    if (this.#memory === undefined) return this.#lastWasLarge ? SCRATCH_HEAD : SCRATCH;
    if (this.#size <= SMALL_REQUEST_BYTES) return SCRATCH;
    return (this.#inPlace = this.#memory.subarray(this.#filled, this.#size));
  }

  received(bytes: Buffer, length: number): void {
    if (bytes === this.#inPlace && this.#memory) {
      this.#advance(this.#memory, length);
    } else if (this.#backlog) {
      this.#backlog = Buffer.concat([this.#backlog, bytes.subarray(0, length)]);
    } else {
      const stoppedAt = this.#consume(bytes, length);
      if (stoppedAt !== undefined) this.#backlog = Buffer.from(bytes.subarray(stoppedAt, length));
    }
  }

  /** Offers the sink the request that it did not admit, and those behind it. */
  resume(): void {
    const backlog = this.#backlog;
    if (backlog === undefined) return;
    const stoppedAt = this.#consume(backlog, backlog.length);
    this.#backlog = stoppedAt === undefined ? undefined : backlog.subarray(stoppedAt);
  }

  /** Once the socket has closed: gives up a request that is partly read, and returns its size. */
  abandon(): number | undefined {
    const memory = this.#memory;
    this.#memory = this.#inPlace = this.#backlog = undefined;
    if (memory === undefined) return undefined;
    this.#pool.give(memory);
    return this.#size;
  }

  /** Returns where it stopped if a request was not admitted. */
  #consume(bytes: Buffer, end: number): number | undefined {
    let at = 0;
    do {
      if (this.#memory === undefined) {
        for (; this.#prefixBytes < SIZE_PREFIX_BYTES && at < end; this.#prefixBytes++) {
          this.#size = (this.#size << 8) | (bytes[at++] ?? 0);
        }
        if (this.#prefixBytes < SIZE_PREFIX_BYTES) break;
        this.partialSince = undefined;
        if (!this.#sink.admit(this.#size)) return at;
        this.#memory = this.#pool.take(this.#size);
      }
      const length = Math.min(end - at, this.#size - this.#filled);
      this.#memory.set(new Uint8Array(bytes.buffer, bytes.byteOffset + at, length), this.#filled);
      at += length;
      this.#advance(this.#memory, length);
    } while (at < end);
    if (this.#prefixBytes > 0) this.partialSince ??= performance.now();
    return undefined;
  }

  #advance(memory: Buffer, length: number): void {
    const size = this.#size;
    this.#filled += length;
    if (this.#filled < size) return;
    this.#lastWasLarge = size > SMALL_REQUEST_BYTES;
    this.#prefixBytes = this.#size = this.#filled = 0;
    this.#memory = this.#inPlace = this.partialSince = undefined;
    this.#sink.request(memory, size);
  }
}
