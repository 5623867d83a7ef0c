import type { Clock, Timer } from "../clock.ts";
import { StoreError } from "../errors.ts";

/** Something that needs room in the log. */
export interface Applicant {
  /** Does its work and returns true, or returns false if there is no room yet. */
  attempt(): boolean;
  fail(error: Error): void;
}

interface Waiting {
  readonly applicant: Applicant;
  readonly deadline: number;
  next: Waiting | undefined;
}

/** Lets appends in, strictly in order. If the first has waited too long, all behind it fail too. */
export class Admission {
  readonly #clock: Clock;
  readonly #timeoutMs: number;
  #first: Waiting | undefined;
  #last: Waiting | undefined;
  #timer: Timer | undefined;

  constructor(clock: Clock, timeoutMs: number) {
    this.#clock = clock;
    this.#timeoutMs = timeoutMs;
  }

  get empty(): boolean {
    return this.#first === undefined;
  }

  apply(applicant: Applicant): void {
    if (!this.#first && applicant.attempt()) return;
    const deadline = this.#clock.monotonic() + this.#timeoutMs;
    const waiting = { applicant, deadline, next: undefined };
    if (this.#last) this.#last.next = waiting;
    else this.#first = waiting;
    this.#last = waiting;
    this.#timer ??= this.#clock.after(this.#timeoutMs, this.#expire);
  }

  /** There may be room now. */
  retry(): void {
    while (this.#first?.applicant.attempt()) this.#first = this.#first.next;
    if (!this.#first) this.#clear();
  }

  failAll(error: Error): void {
    let waiting = this.#first;
    this.#clear();
    for (; waiting; waiting = waiting.next) waiting.applicant.fail(error);
  }

  readonly #expire = (): void => {
    const left = (this.#first?.deadline ?? 0) - this.#clock.monotonic();
    if (left > 0) {
      this.#timer = this.#clock.after(left, this.#expire);
      return;
    }
    const message =
      `The disk did not make room for an append within ${this.#timeoutMs} ms. ` +
      "Nothing of it was stored; append less at a time, or try again.";
    this.failAll(new StoreError("STORE_BUSY", message));
  };

  #clear(): void {
    this.#timer?.cancel();
    this.#first = this.#last = this.#timer = undefined;
  }
}
