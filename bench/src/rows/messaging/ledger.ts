import { randomBytes } from "node:crypto";
import { wrongData } from "../../harness/errors.ts";

const DIGITS = 10;

/** Makes numbered messages, and checks that each comes back whole and once. */
export class Ledger {
  /** By number: the time of day at which it came, or 0. */
  readonly arrivals: Float64Array;
  received = 0;
  readonly #filler: string;

  /** Messages are random text, since BullMQ's are JSON and bytes would grow there by a third. */
  constructor(count: number, sizeBytes: number) {
    this.arrivals = new Float64Array(count);
    this.#filler = randomBytes(sizeBytes)
      .toString("base64")
      .slice(0, sizeBytes - DIGITS);
  }

  text(number: number): string {
    return String(number).padStart(DIGITS, "0") + this.#filler;
  }

  note(text: string): void {
    if (text.slice(DIGITS) !== this.#filler) throw wrongData("a message is not what was sent");
    const number = Number(text.slice(0, DIGITS));
    if (this.arrivals[number] !== 0)
      throw wrongData(`message ${number} came twice, or was never sent`);
    this.arrivals[number] = Date.now();
    this.received++;
  }
}
