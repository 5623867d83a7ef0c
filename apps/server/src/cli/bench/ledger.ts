import { randomBytes } from "node:crypto";
import { ServerError } from "../../errors.ts";

/** Values are cut from noise at this many places, so that neighbours differ. */
const VALUE_STARTS = 65_521;

interface Received {
  readonly key: Buffer | null;
  readonly value: Buffer | null;
}

/** Makes up the messages of one topic, and checks that each comes back whole, and once. */
export class Ledger {
  readonly valueBytes: number;
  sent = 0;
  received = 0;
  readonly #noise: Buffer;
  readonly #seen: Uint8Array;
  #fault: string | undefined;

  constructor(valueBytes: number, messagesMax: number) {
    this.valueBytes = valueBytes;
    this.#noise = randomBytes(VALUE_STARTS + valueBytes);
    this.#seen = new Uint8Array(messagesMax);
  }

  get full(): boolean {
    return this.sent === this.#seen.length;
  }

  /** A message's key is its number. */
  next(): { key: string; value: Buffer } {
    const number = this.sent++;
    return { key: String(number), value: this.#valueOf(number) };
  }

  /** Returns the message's number. It does not throw, since a handler that throws is only retried. */
  receive({ key, value }: Received): number {
    const number = Number(key?.toString("latin1"));
    if (this.#seen[number] === undefined || number >= this.sent)
      this.#fault ??= "one was never sent";
    else if (this.#seen[number]) this.#fault ??= `number ${number} came twice`;
    else if (!value?.equals(this.#valueOf(number))) this.#fault ??= `number ${number} was changed`;
    else this.#seen[number] = 1;
    this.received++;
    return number;
  }

  /** Throws unless all that was sent has come, and nothing else. */
  check(): void {
    if (this.received !== this.sent) this.#fault ??= `${this.received} of ${this.sent} came`;
    if (this.#fault === undefined) return;
    const message = `The messages did not come back as they were sent: ${this.#fault}. Check this machine's disk and memory before trusting it with data.`;
    throw new ServerError("SERVER_BENCH_FAILED", message);
  }

  #valueOf(number: number): Buffer {
    const start = number % VALUE_STARTS;
    return this.#noise.subarray(start, start + this.valueBytes);
  }
}
