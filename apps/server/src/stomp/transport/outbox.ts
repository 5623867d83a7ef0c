import type { Account } from "./budget.ts";
import type { Link } from "./link.ts";

/** The frames that a connection's socket has yet to take. */
export class Outbox {
  bytes = 0;
  /** Resolves once all that has been written so far is taken, or lost. */
  drained: Promise<unknown> = Promise.resolve();
  readonly #link: Link;
  readonly #account: Account;
  readonly #waiting = new Set<(taken: boolean) => void>();

  constructor(link: Link, account: Account) {
    this.#link = link;
    this.#account = account;
    link.socket.once("close", () => {
      for (const finish of this.#waiting) finish(false);
    });
  }

  /** Resolves to whether the system took them all. It never rejects. */
  write(frames: readonly Buffer[]): Promise<boolean> {
    const { socket } = this.#link;
    if (!socket.writable) return Promise.resolve(false);
    // The receipts of one sync then share a system call.
    if (!socket.writableCorked) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    const bytes = frames.reduce((sum, { length }) => sum + length, 0);
    const written = new Promise<boolean>((resolve) => {
      const finish = (taken: boolean): void => {
        if (!this.#waiting.delete(finish)) return;
        this.#count(-bytes);
        resolve(taken);
      };
      this.#waiting.add(finish);
      this.#count(bytes);
      // A write that is cancelled by a destroy reports no error.
      this.#link.write(frames, (error) => finish(!error && !socket.destroyed));
    });
    this.drained = this.drained.then(() => written);
    return written;
  }

  #count(bytes: number): void {
    this.bytes += bytes;
    this.#account.add(bytes);
  }
}
