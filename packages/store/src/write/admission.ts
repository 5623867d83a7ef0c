import type { Clock, Timer } from "../clock.ts";
import { StoreError } from "../errors.ts";
import { frameBytes } from "../format/frame.ts";
import { Queue } from "../queue.ts";
import type { Prepared } from "./payload.ts";

/** What a waiting append costs besides its frames, roughly. It bounds the number of small ones. */
const APPLICANT_BYTES = 256;

export interface AdmissionLimits {
  readonly timeoutMs: number;
  readonly waitingBytes: number;
}

/** Something that needs room in the log. */
export interface Applicant {
  readonly payloads: readonly Prepared[];
  /** Does its work and returns true, or returns false if there is no room yet. */
  attempt(): boolean;
  fail(error: Error): void;
}

interface Waiting {
  readonly applicant: Applicant;
  readonly deadline: number;
  readonly bytes: number;
}

/** Lets appends in, strictly in order. If one has waited too long, or too many wait, all fail. */
export class Admission {
  readonly #clock: Clock;
  readonly #limits: AdmissionLimits;
  readonly #obstacle: () => StoreError | undefined;
  readonly #waiting = new Queue<Waiting>();
  #bytes = 0;
  #shedding = false;
  #timer: Timer | undefined;

  /** `obstacle` gives the failure that keeps them waiting, if it is one. */
  constructor(clock: Clock, limits: AdmissionLimits, obstacle: () => StoreError | undefined) {
    this.#clock = clock;
    this.#limits = limits;
    this.#obstacle = obstacle;
  }

  get empty(): boolean {
    return this.#waiting.first === undefined;
  }

  apply(applicant: Applicant): void {
    if (this.empty && applicant.attempt()) return;
    const deadline = this.#clock.monotonic() + this.#limits.timeoutMs;
    const bytes = applicant.payloads.reduce(
      (sum, { size }) => sum + frameBytes(size),
      APPLICANT_BYTES,
    );
    this.#waiting.push({ applicant, deadline, bytes });
    this.#timer ??= this.#clock.after(this.#limits.timeoutMs, this.#expire);
    this.#bytes += bytes;
    if (this.#bytes > this.#limits.waitingBytes && !this.#shedding) {
      this.#shedding = true;
      // In a turn of its own, so that the callers hear of it before any of them can append again.
      setImmediate(this.#shed);
    }
  }

  /** There may be room now. */
  retry(): void {
    const waiting = this.#waiting;
    for (; waiting.first?.applicant.attempt(); waiting.shift()) this.#bytes -= waiting.first.bytes;
    if (this.empty) this.#clear();
  }

  failAll(error: Error): void {
    this.#clear();
    for (const { applicant } of this.#waiting.takeAll()) applicant.fail(error);
  }

  readonly #expire = (): void => {
    const left = (this.#waiting.first?.deadline ?? 0) - this.#clock.monotonic();
    if (left > 0) {
      this.#timer = this.#clock.after(left, this.#expire);
      return;
    }
    this.#failAsBusy(
      `The disk did not make room for an append within ${this.#limits.timeoutMs} ms.`,
    );
  };

  readonly #shed = (): void => {
    this.#shedding = false;
    const { waitingBytes } = this.#limits;
    if (this.#bytes <= waitingBytes) return;
    this.#failAsBusy(`More than ${waitingBytes} bytes of appends were waiting for room.`);
  };

  #failAsBusy(why: string): void {
    const cause = this.#obstacle();
    const cure = cause?.message ?? "Append less at a time, or try again.";
    const message = `${why} Nothing of this one was stored. ${cure}`;
    this.failAll(new StoreError("STORE_BUSY", message, cause && { cause }));
  }

  #clear(): void {
    this.#timer?.cancel();
    this.#bytes = 0;
    this.#timer = undefined;
  }
}
