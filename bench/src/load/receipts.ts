import { setTimeout as sleep } from "node:timers/promises";
import { randomBytes } from "node:crypto";
import { wrongData } from "../harness/errors.ts";
import { VALUE_BYTES } from "./batches.ts";

const NUMBER_BYTES = 4;
const SILENCE_MS_MAX = 60_000;

/** Makes numbered messages of random bytes, and checks that each comes back whole and once. */
export class Receipts {
  count = 0;
  readonly #bytes = randomBytes(VALUE_BYTES);
  readonly #seen: Uint8Array;

  constructor(expected: number) {
    this.#seen = new Uint8Array(expected);
  }

  /** Valid until the next call. */
  payload(number: number): Buffer {
    this.#bytes.writeUInt32BE(number);
    return this.#bytes;
  }

  /** Returns the message's number. */
  note(value: Buffer | null): number {
    if (!value || this.#bytes.compare(value, NUMBER_BYTES, value.length, NUMBER_BYTES) !== 0)
      throw wrongData("a message is not what was sent");
    const number = value.readUInt32BE();
    if (this.#seen[number] !== 0)
      throw wrongData(`message ${number} came twice, or was never sent`);
    this.#seen[number] = 1;
    this.count++;
    return number;
  }

  /** Resolves once all have been noted, or none has for a minute. */
  async settled(): Promise<void> {
    for (let seen = -1, seenAt = 0; this.count < this.#seen.length; await sleep(10)) {
      if (this.count > seen) [seen, seenAt] = [this.count, performance.now()];
      if (performance.now() - seenAt > SILENCE_MS_MAX) return;
    }
  }
}

export function requireAll(found: number | undefined, sent: number, what = "came back"): void {
  if (found !== sent) throw wrongData(`${found} of ${sent} messages ${what}`);
}
