import type { Frame } from "../frames/frame.ts";
import { type Dialect, FrameReader } from "../frames/reader.ts";
import type { Account } from "./budget.ts";
import type { Link } from "./link.ts";

/** How far the socket is read ahead of the frame that is being served. */
const AHEAD_BYTES = 64 * 1024;

/** A connection's frames, one at a time. Its socket is read only while they are being taken. */
export class Inbox {
  /** Counts those taken. */
  frames = 0;
  paused = false;
  readonly #link: Link;
  readonly #account: Account;
  readonly #reader: FrameReader;
  #counted = 0;
  #state: "open" | "ended" | "closed" = "open";
  #wake: (() => void) | undefined;

  constructor(link: Link, account: Account, dialect: Dialect, onEnd: () => void) {
    this.#link = link;
    this.#account = account;
    this.#reader = new FrameReader(dialect);
    const end = (): void => {
      if (this.#state === "open") this.#state = "ended";
      this.#wake?.();
      onEnd();
    };
    link.listen((chunk) => this.#take(chunk), end);
    link.socket.once("close", end);
  }

  set dialect(dialect: Dialect) {
    this.#reader.dialect = dialect;
  }

  /** Whether the next frame has begun, and the client owes the rest. */
  get halfSent(): boolean {
    return this.#wake !== undefined && this.#counted > 0;
  }

  /** Nothing once the client has ended and all that it sent is taken, or after `close`. */
  async next(): Promise<Frame | undefined> {
    while (this.#state !== "closed") {
      const frame = this.#reader.next();
      this.#count();
      if (frame) this.frames++;
      if (frame || this.#state !== "open") return frame;
      this.#resume();
      await new Promise<void>((resolve) => (this.#wake = resolve));
      this.#wake = undefined;
    }
    return undefined;
  }

  /** What comes later is read and dropped: unread bytes would turn the close into a reset. */
  close(): void {
    this.#state = "closed";
    this.#resume();
    this.#wake?.();
  }

  #take(chunk: Buffer): void {
    if (this.#state === "closed") return;
    if (chunk.length > 0) this.#reader.push(chunk);
    if (this.#wake) this.#wake();
    else if (this.#reader.unreadBytes > AHEAD_BYTES) {
      this.paused = true;
      this.#link.pause();
    }
    this.#count();
  }

  #resume(): void {
    if (this.paused) this.#link.resume();
    this.paused = false;
  }

  #count(): void {
    const before = this.#counted;
    this.#counted = this.#reader.unreadBytes + this.#link.heldBytes;
    this.#account.add(this.#counted - before);
  }
}
