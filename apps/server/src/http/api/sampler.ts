import { setTimeout as sleep } from "node:timers/promises";

const MIN_INTERVAL_MS = 250;
const MAX_INTERVAL_MS = 2000;
/** Sampling slows down rather than take more than this share of the event loop's time. */
const MAX_LOAD = 0.02;

/**
 * Takes one sample for everyone who is waiting for one. It runs on demand, so it does nothing while
 * nobody watches, and a watcher that comes back late gets the present instead of a backlog.
 */
export class Sampler<Sample> {
  readonly #take: () => Sample;
  #pending: Promise<Sample> | undefined;
  #notBefore = 0;

  constructor(take: () => Sample) {
    this.#take = take;
  }

  next(): Promise<Sample> {
    return (this.#pending ??= this.#sample());
  }

  async #sample(): Promise<Sample> {
    await sleep(Math.max(0, this.#notBefore - performance.now()), undefined, { ref: false });
    this.#pending = undefined;
    const began = performance.now();
    const sample = this.#take();
    const intervalMs = (performance.now() - began) / MAX_LOAD;
    this.#notBefore = began + Math.min(Math.max(intervalMs, MIN_INTERVAL_MS), MAX_INTERVAL_MS);
    return sample;
  }
}
