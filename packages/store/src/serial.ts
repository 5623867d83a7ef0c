/** Runs tasks one at a time, in the order given. One that fails does not stop the next. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }

  /** Resolves once the tasks given so far have ended. */
  async idle(): Promise<void> {
    await this.#last;
  }
}
