import type { LeasedMessage } from "./delivery.ts";
import { RELEASE } from "./failures.ts";
import type { Feed, Outlet } from "./feed.ts";
import type { Job, Jobs } from "./jobs.ts";
import { MESSAGES_MAX } from "./plan.ts";
import { Waker } from "./waker.ts";

const LEFT = "The loop was left, or threw, before it answered this message.";

/** Hands messages to `for await`, one for each turn. A message is a job until it is answered. */
export class Turns implements Outlet {
  readonly #feed: Feed;
  readonly #jobs: Jobs;
  readonly #offered = new Waker();
  #asking = 0;

  constructor(feed: Feed, jobs: Jobs) {
    this.#feed = feed;
    this.#jobs = jobs;
  }

  demand(): number {
    return this.#jobs.size < MESSAGES_MAX ? this.#asking : 0;
  }

  offer(): void {
    this.#offered.wake();
  }

  /** Ends once `closing` has aborted. */
  async *messages(closing: AbortSignal): AsyncGenerator<LeasedMessage, void, undefined> {
    closing.addEventListener("abort", this.#offered.wake);
    for (let job; (job = await this.#next(closing));) {
      let resumed = false;
      try {
        for (const message of job.messages) yield message;
        resumed = true;
      } finally {
        // A throw looks like a break from here. Released, a poison message would come for ever.
        if (!resumed)
          this.#jobs.finish(job, closing.aborted ? RELEASE : { outcome: "retry", error: LEFT });
      }
      this.#feed.pace.record(1, performance.now() - job.startedAt);
    }
  }

  async #next(closing: AbortSignal): Promise<Job | undefined> {
    this.#asking++;
    try {
      while (!closing.aborted) {
        const job = this.demand() > 0 ? this.#jobs.start() : undefined;
        if (job) {
          job.ended = () => void this.#jobs.finish(job, RELEASE);
          return job;
        }
        await this.#offered.wait();
      }
      return undefined;
    } finally {
      this.#asking--;
    }
  }
}
