import { wrongData } from "../../harness/errors.ts";
import { scatter } from "../../harness/random.ts";

export const KEY_BYTES = 16;
export const VALUE_BYTES = 32;

/** Every byte is ASCII, since classic-level is much faster with strings than with buffers. */
export type Text = Buffer | string;

const ASCII = 0x7f7f7f7f;

const key = Buffer.alloc(KEY_BYTES);
const value = Buffer.alloc(VALUE_BYTES);
const keyWords = new DataView(key.buffer);
const valueWords = new DataView(value.buffer);

/** The random key of entry `n`. The buffer is valid until the next call. */
export function keyOf(n: number): Buffer {
  for (let at = 0; at < KEY_BYTES; at += 4) keyWords.setUint32(at, noise(n, at));
  return key;
}

/** Its value: its number in seven bits a byte, then noise. Valid until the next call. */
export function valueOf(n: number): Buffer {
  for (let at = 0; at < 4; at++) value[at] = (n >>> (21 - 7 * at)) & 0x7f;
  for (let at = 4; at < VALUE_BYTES; at += 4) valueWords.setUint32(at, noise(n, at));
  return value;
}

/** Looks at both ends only: it is part of every system's time, and would blur their ratio. */
export function checkValue(n: number, found: Text | undefined): void {
  const last = VALUE_BYTES - 4;
  const right =
    found?.length === VALUE_BYTES &&
    word(found, 0, 7) === n &&
    word(found, last) === noise(n, last);
  if (!right) throw wrongData(`entry ${n} has the wrong value`);
}

/** Counts the entries of one scan, and throws on one that is wrong, repeated or out of order. */
export class ScanCheck {
  seen = 0;
  #previous = -1;
  #previousHead: number;

  constructor(from: Buffer) {
    this.#previousHead = word(from, 0);
  }

  visit(foundKey: Text, foundValue: Text): void {
    const n = word(foundValue, 0, 7);
    const head = word(foundKey, 0);
    if (n === this.#previous || head < this.#previousHead || head !== noise(n, 0)) {
      throw wrongData(`entry ${n} is out of place in a scan`);
    }
    checkValue(n, foundValue);
    this.#previous = n;
    this.#previousHead = head;
    this.seen++;
  }
}

function noise(n: number, at: number): number {
  return scatter(n * VALUE_BYTES + at) & ASCII;
}

function word(text: Text, at: number, bitsPerByte = 8): number {
  let sum = 0;
  for (let next = at; next < at + 4; next++) {
    sum =
      (sum << bitsPerByte) | (typeof text === "string" ? text.charCodeAt(next) : (text[next] ?? 0));
  }
  return sum;
}
