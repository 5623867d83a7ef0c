import { type StoreError, writeFailed } from "../errors.ts";
import type { LogContext } from "../log/context.ts";
import { framesWithin } from "../segments/segment.ts";
import { Signal } from "../signal.ts";
import type { Head } from "./head.ts";
import type { WritableSegment } from "./paths.ts";
import type { SyncMeter } from "./sync-meter.ts";
import { Waiters } from "./waiters.ts";

/** Less than this waits for the sync under way, and so joins a larger group. More overlaps it. */
const OVERLAP_FROM_BYTES = 256 * 1024;
/** This much does not wait for the turn's end, so that the device works while more is copied. */
const AT_ONCE_FROM_BYTES = 1024 * 1024;

export interface FlusherParts {
  readonly head: Head;
  readonly writable: readonly WritableSegment[];
  readonly meter: SyncMeter;
  advanced(pointer: "committed" | "flushed"): void;
  failed(error: StoreError): void;
}

/**
 * Moves `committed` and `flushed` after `written`: at most one write and one sync at a time, each
 * taking everything that is ready. That is group commit, and it needs no timer.
 */
export class Flusher {
  readonly #context: LogContext;
  readonly #parts: FlusherParts;
  readonly #waiters = { committed: new Waiters(), flushed: new Waiters() };
  readonly #settled = new Signal();
  /** The positions that a sync was asked for, in order, until one that covers them starts. */
  readonly #requests: number[] = [];
  #scheduled = false;
  #writing = false;
  #syncing = false;
  #failure: StoreError | undefined;

  constructor(context: LogContext, parts: FlusherParts) {
    this.#context = context;
    this.#parts = parts;
  }

  get failure(): StoreError | undefined {
    return this.#failure;
  }

  /** Calls back once `pointer` has passed all that is written now. */
  when(pointer: "committed" | "flushed", reached: () => void, failed: (e: Error) => void): void {
    const { pointers, settings } = this.#context;
    if (this.#failure) return failed(this.#failure);
    if (pointers[pointer] === pointers.written) return reached();
    this.#waiters[pointer].add(pointers.written, reached, failed);
    if (pointer === "flushed") this.requestSync();
    else this.#schedule();
    const pending = pointers.written - pointers.committed;
    if (settings.directIo && pending >= AT_ONCE_FROM_BYTES) this.#startWrite();
  }

  requestSync(): void {
    const { written } = this.#context.pointers;
    if (this.#requests.at(-1) !== written) this.#requests.push(written);
    this.#schedule();
  }

  /** Resolves once no call to the disk is under way. */
  async idle(): Promise<void> {
    while (this.#writing || this.#syncing) await this.#settled.next();
  }

  /** Waiting for the end of this turn of the event loop gathers every append that it brings. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(this.#turn);
  }

  readonly #turn = (): void => {
    this.#scheduled = false;
    this.#startSync();
    this.#startWrite();
  };

  #startWrite(): void {
    const { pointers, settings } = this.#context;
    const pending = pointers.written - pointers.committed;
    if (this.#writing || this.#failure || pending === 0) return;
    if (this.#syncing && settings.flush === "sync" && pending < OVERLAP_FROM_BYTES) return;
    if (settings.directIo) this.#parts.head.padBlock();
    this.#writing = true;
    void this.#write(pointers.committed, pointers.written);
  }

  #startSync(): void {
    const { committed, flushed } = this.#context.pointers;
    if (this.#syncing || this.#failure) return;
    // A sync that satisfied nobody would only delay the one that does.
    const beyond = this.#requests.findIndex((position) => position > committed);
    const covered = this.#requests.splice(0, beyond === -1 ? this.#requests.length : beyond);
    if ((covered.at(-1) ?? 0) <= flushed) return;
    this.#syncing = true;
    void this.#sync(flushed, committed);
  }

  async #write(start: number, end: number): Promise<void> {
    const { pointers, settings } = this.#context;
    const began = settings.clock.monotonic();
    const targets = this.#writableWithin(start, end);
    // With nothing else unsynced, no other sync can start before this write ends.
    const maySync = settings.flush === "sync" && pointers.flushed === start && targets.length === 1;
    let synced = false;
    try {
      for (const open of targets) {
        const range = framesWithin(open.segment, { start, end: Math.min(end, open.dataEnd) });
        if (range.start < range.end) synced = await open.commit(range.start, range.end, maySync);
      }
    } catch (cause) {
      this.#fail(cause);
    }
    this.#writing = false;
    if (synced) {
      this.#parts.meter.record(settings.clock.monotonic() - began);
      pointers.committed = end;
    }
    // With synchronous flush, nobody waits for `committed`.
    this.#advance(synced ? "flushed" : "committed", end);
  }

  async #sync(start: number, end: number): Promise<void> {
    const { clock } = this.#context.settings;
    const began = clock.monotonic();
    try {
      for (const open of this.#writableWithin(start, end)) await open.sync();
      this.#parts.meter.record(clock.monotonic() - began);
    } catch (cause) {
      // Never retried: the kernel may have dropped the pages, and would then report success.
      this.#fail(cause);
    }
    this.#syncing = false;
    this.#advance("flushed", end);
  }

  #advance(pointer: "committed" | "flushed", position: number): void {
    this.#settled.notify();
    if (this.#failure) return;
    const { pointers } = this.#context;
    pointers[pointer] = position;
    this.#startSync();
    this.#waiters[pointer].reach(position);
    this.#parts.advanced(pointer);
    if (pointers.written > pointers.committed) this.#schedule();
  }

  #writableWithin(start: number, end: number): WritableSegment[] {
    return this.#parts.writable.filter(({ segment }) => segment.start < end && start < segment.end);
  }

  #fail(cause: unknown): void {
    if (this.#failure) return;
    this.#failure = writeFailed(this.#context.settings.directory, cause);
    this.#waiters.flushed.fail(this.#failure);
    this.#waiters.committed.fail(this.#failure);
    this.#parts.failed(this.#failure);
  }
}
