/** Lets loops sleep until something that they depend on may have changed. */
export class Waker {
  #woken: Promise<void> | undefined;
  #wake: (() => void) | undefined;

  wait(): Promise<void> {
    return (this.#woken ??= new Promise((resolve) => (this.#wake = resolve)));
  }

  readonly wake = (): void => {
    this.#wake?.();
    this.#woken = this.#wake = undefined;
  };
}
