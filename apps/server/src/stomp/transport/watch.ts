import { StompError } from "../errors.ts";
import { HEART_BEAT } from "../frames/writer.ts";
import type { StompLimits } from "../limits.ts";
import type { Inbox } from "./inbox.ts";
import type { Link } from "./link.ts";
import type { Outbox } from "./outbox.ts";

const TICK_MS_MAX = 1000;
/** A client may be this many times as slow as it promised. */
const GRACE = 2;

/** The intervals that were agreed. 0 is none. */
export interface HeartBeats {
  readonly sendMs: number;
  readonly expectMs: number;
}

export interface Watched {
  readonly link: Link;
  readonly inbox: Inbox;
  readonly outbox: Outbox;
  /** Whether it has a reason to be silent. */
  subscribed(): boolean;
  onTimeout(error: StompError): void;
}

/**
 * One connection's heart-beats and time limits. It counts ticks and not time, so that a pause of
 * this process is not held against the client.
 */
export class Watch {
  readonly #watched: Watched;
  readonly #limits: StompLimits;
  /** Known once the client has connected. */
  #beats: HeartBeats | undefined;
  #timer: NodeJS.Timeout | undefined;
  #before = { read: 0, written: 0, frames: 0 };
  /** For how long each has been so. */
  readonly #ms = { open: 0, silent: 0, halfSent: 0, stuck: 0 };

  constructor(watched: Watched, limits: StompLimits) {
    this.#watched = watched;
    this.#limits = limits;
    this.#start();
  }

  connected(beats: HeartBeats): void {
    this.#beats = beats;
    if (this.#timer) this.#start();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #start(): void {
    const { loginTimeoutMs, frameTimeoutMs, replyTimeoutMs, idleTimeoutMs } = this.#limits;
    const { sendMs = 0, expectMs = 0 } = this.#beats ?? {};
    const spans = [sendMs, expectMs, loginTimeoutMs, frameTimeoutMs, replyTimeoutMs, idleTimeoutMs];
    const tickMs = Math.min(TICK_MS_MAX, ...spans.filter(Boolean).map((ms) => ms / 4));
    let quietMs = 0;
    this.stop();
    this.#timer = setInterval(() => {
      quietMs = this.#tick(tickMs) ? 0 : quietMs + tickMs;
      const { outbox } = this.#watched;
      if (sendMs > 0 && quietMs >= sendMs / 2 && outbox.bytes === 0)
        void outbox.write([HEART_BEAT]);
      const fault = this.#fault();
      if (fault) this.#watched.onTimeout(new StompError("STOMP_TIMED_OUT", fault));
    }, tickMs).unref();
  }

  /** Returns whether anything was written since the last. */
  #tick(tickMs: number): boolean {
    const { link, inbox } = this.#watched;
    const [ms, before] = [this.#ms, this.#before];
    const { bytesRead: read, bytesWritten: written } = link.socket;
    const sameFrame = inbox.frames === before.frames;
    ms.open += tickMs;
    ms.silent = read === before.read && !inbox.paused ? ms.silent + tickMs : 0;
    ms.halfSent = sameFrame && inbox.halfSent ? ms.halfSent + tickMs : 0;
    ms.stuck = sameFrame && inbox.paused ? ms.stuck + tickMs : 0;
    this.#before = { read, written, frames: inbox.frames };
    return written !== before.written;
  }

  #fault(): string | undefined {
    const { loginTimeoutMs, frameTimeoutMs, replyTimeoutMs, idleTimeoutMs } = this.#limits;
    const { open, silent, halfSent, stuck } = this.#ms;
    if (!this.#beats) {
      if (open <= loginTimeoutMs) return undefined;
      return `No CONNECT was accepted within ${loginTimeoutMs} ms; send it first.`;
    }
    const { expectMs } = this.#beats;
    if (expectMs > 0 && silent > GRACE * expectMs)
      return `No heart-beat came for ${GRACE * expectMs} ms; send them, or promise fewer.`;
    if (halfSent > frameTimeoutMs)
      return `A frame was not whole after ${frameTimeoutMs} ms; check its content-length and its NUL.`;
    if (stuck > replyTimeoutMs)
      return `No answer could be written for ${replyTimeoutMs} ms; read while you send.`;
    if (silent > idleTimeoutMs && !this.#watched.subscribed())
      return `The connection was idle for ${idleTimeoutMs} ms; send heart-beats to keep it.`;
    return undefined;
  }
}
