/** Disposes of any number of things, last first. Node 20 has no `AsyncDisposableStack`. */
export class Resources implements AsyncDisposable {
  readonly #held: AsyncDisposable[] = [];

  use<T extends AsyncDisposable>(resource: T): T {
    this.#held.push(resource);
    return resource;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const resource of this.#held.splice(0).reverse()) await resource[Symbol.asyncDispose]();
  }
}
