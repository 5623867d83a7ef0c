import { Signal } from "@varve/store/internal";

/** Counts calls under way, so that what they use is not taken from under them. */
export class Users {
  #count = 0;
  readonly #gone = new Signal();

  get none(): boolean {
    return this.#count === 0;
  }

  enter(): void {
    this.#count++;
  }

  leave(): void {
    if (--this.#count === 0) this.#gone.notify();
  }

  async gone(): Promise<void> {
    while (this.#count > 0) await this.#gone.next();
  }
}

/** Like `Promise.all`, but leaves nothing running behind a failure. */
export async function allFinished<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

export function ignore(): void {}
