/** One connection's share. */
export interface Account {
  /** Negative to give back. */
  add(bytes: number): void;
  /** Gives back everything, and counts no more. */
  close(): void;
}

interface Share {
  bytes: number;
  readonly evict: () => void;
}

/** The bytes that all connections hold. Over the limit, the one that holds most has to go. */
export class Budget {
  bytes = 0;
  readonly #limit: number;
  readonly #shares = new Set<Share>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Time to slow the senders, so that nobody has to go. */
  get tight(): boolean {
    return this.bytes > this.#limit / 2;
  }

  open(evict: () => void): Account {
    const share = { bytes: 0, evict };
    this.#shares.add(share);
    return { add: (bytes) => this.#add(share, bytes), close: () => this.#close(share) };
  }

  #add(share: Share, bytes: number): void {
    if (!this.#shares.has(share)) return;
    share.bytes += bytes;
    this.bytes += bytes;
    while (this.bytes > this.#limit) {
      const largest = [...this.#shares].reduce((a, b) => (b.bytes > a.bytes ? b : a));
      this.#close(largest);
      largest.evict();
    }
  }

  #close(share: Share): void {
    if (this.#shares.delete(share)) this.bytes -= share.bytes;
  }
}
