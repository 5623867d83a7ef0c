import { Serial } from "@varve/store/internal";
import type { Reserve } from "./engine/engine.ts";
import type { Change, Journal } from "./journal.ts";

/** What a decision came to, and the commit that makes it so. */
export interface Decided<Result> {
  readonly result: Result;
  readonly durable: Promise<unknown>;
}

/**
 * Timers, transactions and dedupe ids are read and then written, one decision at a time. The next
 * begins as soon as this one is submitted, so that they share syncs; each answer waits for its own.
 */
export class Decisions {
  readonly #journal: Journal;
  readonly #turns = new Serial();

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** `decide` ends with `submit`, in the same tick as its last addition to the change. */
  async make<Result>(decide: (change: Change) => Promise<Decided<Result>>): Promise<Result> {
    const { result, durable } = await this.#turns.run(async () => {
      const change = this.#journal.begin();
      try {
        return await decide(change);
      } catch (error) {
        change.end("lost");
        throw error;
      }
    });
    await durable;
    return result;
  }

  submit<Result>(change: Change, result: Result, reserve?: Reserve): Decided<Result> {
    const durable = this.#journal.submit(change, reserve);
    // It may fail before `make` has come to wait for it.
    durable.catch(() => {});
    return { result, durable };
  }

  idle(): Promise<void> {
    return this.#turns.idle();
  }
}
