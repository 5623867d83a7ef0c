import { randomBytes } from "node:crypto";
import { wrongData } from "../harness/errors.ts";

/** Incompressible payloads of one size that differ only in the number at both their ends. */
export class NumberedPayloads {
  readonly #bytes: Buffer;

  constructor(sizeBytes: number) {
    this.#bytes = randomBytes(sizeBytes);
  }

  /** Valid until the next call. */
  get(number: number): Buffer {
    this.#bytes.writeUInt32BE(number, 0);
    this.#bytes.writeUInt32BE(number, this.#bytes.length - 4);
    return this.#bytes;
  }

  check(number: number, payload: Uint8Array | undefined): void {
    if (payload === undefined || !this.get(number).equals(payload)) {
      throw wrongData(`frame ${number} is not what was appended`);
    }
  }
}
