import { randomBytes } from "node:crypto";
import { wrongData } from "../../harness/errors.ts";

export const VALUE_BYTES = 100;
/** A prime, so that a batch that is lost is not made up for by another that is repeated. */
const DISTINCT = 10_007;

/**
 * A cycle of numbered random values, made beforehand. Each must come back whole, and as often as
 * it went. The order is free, since KafkaJS does not keep that of calls made at once.
 */
export class Values {
  checked = 0;
  #sent = 0;
  readonly #owed = new Uint32Array(DISTINCT);
  readonly #cycle = Array.from({ length: DISTINCT }, (_, number) => {
    const value = randomBytes(VALUE_BYTES);
    value.writeUInt16BE(number);
    return value;
  });

  readonly next = (): Buffer => {
    const number = this.#sent++ % DISTINCT;
    this.#owed[number] = (this.#owed[number] ?? 0) + 1;
    return this.#cycle[number] as Buffer;
  };

  check(value: Buffer | null): void {
    const number = value?.length === VALUE_BYTES ? value.readUInt16BE() : DISTINCT;
    const owed = this.#owed[number];
    if (!value || !owed || !this.#cycle[number]?.equals(value))
      throw wrongData(`message ${this.checked} is not what was sent, or came twice`);
    this.#owed[number] = owed - 1;
    this.checked++;
  }
}
