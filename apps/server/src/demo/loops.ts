import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";

const PAUSE_AFTER_FAILURE_MS = 2000;

/** Work that repeats until the demo ends. */
export class Loops {
  readonly #logger: Logger;
  readonly #stopping = new AbortController();
  readonly #running: Promise<void>[] = [];

  constructor(logger: Logger) {
    this.#logger = logger;
    setMaxListeners(0, this.#stopping.signal);
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** A step may fail, since visitors delete topics and groups. It is then tried again later. */
  repeat(pauseMs: number, step: () => Promise<unknown>): void {
    const run = async (): Promise<void> => {
      while (!this.signal.aborted) {
        try {
          await step();
          await this.pause(pauseMs);
        } catch (err) {
          this.#logger.debug({ err }, "A step of the demo failed");
          await this.pause(PAUSE_AFTER_FAILURE_MS);
        }
      }
    };
    this.#running.push(run());
  }

  pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.signal }).catch(() => {});
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#running);
  }
}
