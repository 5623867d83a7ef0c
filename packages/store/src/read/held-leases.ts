import type { Clock } from "../clock.ts";
import { StoreError, truncatedError } from "../errors.ts";
import type { FrameLocation, Lease } from "../log/types.ts";
import { Signal } from "../signal.ts";

/** Keeps leases and truncations apart, since a truncation rewrites the bytes that a view shows. */
export class HeldLeases {
  /** The position of each lease's last frame. */
  readonly #held = new Set<{ readonly last: number }>();
  readonly #changed = new Signal();
  /** Every truncation that has begun. Only the last may be unfinished. */
  readonly #cuts: number[] = [];
  #cutsFinished = 0;

  /** Hands out a lease that is being read, unless a truncation overtakes it. */
  async grant(locations: readonly FrameLocation[], reading: Promise<Lease>): Promise<Lease> {
    const seen = this.#cutsFinished;
    const lease = await reading;
    const entry = { last: locations.reduce((last, { position }) => Math.max(last, position), -1) };
    const cut = this.#cuts.slice(seen).find((position) => position <= entry.last);
    if (cut !== undefined) {
      lease.release();
      throw truncatedError(cut);
    }
    this.#held.add(entry);
    const release = (): void => {
      lease.release();
      if (this.#held.delete(entry)) this.#changed.notify();
    };
    return { payloads: lease.payloads, release, [Symbol.dispose]: release };
  }

  /** Runs `cut` once no frame from `position` on is leased, and leases none of them meanwhile. */
  async whenReleased(position: number, wait: Wait, cut: () => Promise<void>): Promise<void> {
    const late = new AbortController();
    const timer = wait.clock.after(wait.timeoutMs, () => late.abort());
    try {
      while ([...this.#held].some(({ last }) => last >= position)) {
        wait.requireOpen();
        if (late.signal.aborted) throw stillLeased(position, wait.timeoutMs);
        await this.#changed.next(late.signal);
      }
    } finally {
      timer.cancel();
    }
    this.#cuts.push(position);
    await cut().finally(() => this.#cutsFinished++);
  }

  /** Has a waiting truncation ask `requireOpen` again. */
  wake(): void {
    this.#changed.notify();
  }
}

interface Wait {
  readonly clock: Clock;
  readonly timeoutMs: number;
  readonly requireOpen: () => void;
}

function stillLeased(position: number, timeoutMs: number): StoreError {
  const message =
    `A frame from position ${position} on is still leased after ${timeoutMs} ms, so nothing was ` +
    "truncated. Release the lease, and truncate again.";
  return new StoreError("STORE_BUSY", message, { position });
}
