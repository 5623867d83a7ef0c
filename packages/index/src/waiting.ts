/** Runs jobs one at a time, in order. A job's failure is its caller's alone. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();
  #jobs = 0;

  get busy(): boolean {
    return this.#jobs > 0;
  }

  run<T>(job: () => Promise<T>): Promise<T> {
    this.#jobs++;
    const result = this.#last.then(job).finally(() => this.#jobs--);
    this.#last = result.catch(ignore);
    return result;
  }
}

/** Something to wait for. However many wait, they share one promise. */
export class Signal {
  #promise: Promise<void> | undefined;
  #resolve: () => void = ignore;

  wait(): Promise<void> {
    return (this.#promise ??= new Promise((resolve) => (this.#resolve = resolve)));
  }

  wake(): void {
    this.#promise = undefined;
    this.#resolve();
  }
}

/** Counts calls under way, so that what they use is not taken from under them. */
export class Users {
  #count = 0;
  readonly #gone = new Signal();

  enter(): void {
    this.#count++;
  }

  leave(): void {
    if (--this.#count === 0) this.#gone.wake();
  }

  async gone(): Promise<void> {
    while (this.#count > 0) await this.#gone.wait();
  }
}

/** Like `Promise.all`, but leaves nothing running behind a failure. */
export async function allFinished<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

export function ignore(): void {}
