/** Small, since many scans end after a few frames. */
const FIRST_PIECE_BYTES = 512 * 1024;
const PIECE_BYTES = 2 * 1024 * 1024;

export type ReadRange = (start: number, end: number) => Promise<Buffer>;

/**
 * Reads forward in pieces, each byte once. The kernel does not read ahead of direct I/O, so from
 * the second piece on, the next is fetched while the caller works on this one.
 */
export class ReadAhead implements AsyncDisposable {
  readonly #read: ReadRange;
  /** Nothing beyond this is read unless it is asked for. */
  readonly #limit: number;
  #piece: Buffer | undefined;
  #end = 0;
  /** It starts where `#piece` ends. */
  #next: { readonly end: number; readonly bytes: Promise<Buffer> } | undefined;

  constructor(read: ReadRange, limit: number) {
    this.#read = read;
    this.#limit = limit;
  }

  /** The bytes from `start` to at least `end`. Each range must start at or after the last one's end. */
  async from(start: number, end: number): Promise<Buffer> {
    if (start >= (this.#next?.end ?? this.#end)) {
      await this.#dropNext();
      this.#end = start;
    }
    const piece = this.#piece && start < this.#end ? this.#piece : await this.#advance(end);
    const first = piece.subarray(piece.length - (this.#end - start));
    if (end <= this.#end) return first;
    // Only a range that lies in several pieces is copied.
    const parts = [first];
    while (this.#end < end) parts.push(await this.#advance(end));
    return Buffer.concat(parts, end - start);
  }

  /** So that the caller may close the file. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.#dropNext();
  }

  async #advance(needed: number): Promise<Buffer> {
    const isFirst = this.#piece === undefined;
    const { end, bytes } =
      this.#next ?? this.#fetch(isFirst ? FIRST_PIECE_BYTES : PIECE_BYTES, needed);
    const piece = (this.#piece = await bytes);
    this.#end = end;
    this.#next = isFirst || end >= this.#limit ? undefined : this.#fetch(PIECE_BYTES, end);
    // A failure counts only once those bytes are wanted.
    this.#next?.bytes.catch(() => {});
    return piece;
  }

  #fetch(length: number, needed: number): { end: number; bytes: Promise<Buffer> } {
    const end = Math.max(needed, Math.min(this.#end + length, this.#limit));
    return { end, bytes: this.#read(this.#end, end) };
  }

  async #dropNext(): Promise<void> {
    await this.#next?.bytes.catch(() => {});
    this.#next = undefined;
  }
}
