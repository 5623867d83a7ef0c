interface Waiter {
  readonly position: number;
  readonly reached: () => void;
  readonly failed: (error: Error) => void;
}

/** Those who wait for one pointer, in the order of their positions. */
export class Waiters {
  #waiters: Waiter[] = [];

  add(position: number, reached: () => void, failed: (error: Error) => void): void {
    this.#waiters.push({ position, reached, failed });
  }

  reach(position: number): void {
    const beyond = this.#waiters.findIndex((waiter) => waiter.position > position);
    const done = this.#waiters.splice(0, beyond === -1 ? this.#waiters.length : beyond);
    for (const waiter of done) waiter.reached();
  }

  fail(error: Error): void {
    for (const waiter of this.#waiters.splice(0)) waiter.failed(error);
  }
}
