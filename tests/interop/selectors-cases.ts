// Selectors and messages from all of the language but its known differences from ActiveMQ.

import type { Random } from "../support/random.ts";
import type { Headers } from "./selectors-support.ts";

const LETTERS = ["a", "a", "b", "b", "A", "%", "_", "!", "'", ".", "\\", " ", "\n", "é", "😀"];
const ORDERS = ["<", "<=", ">", ">="];

export class Cases {
  readonly #random: Random;

  constructor(random: Random) {
    this.#random = random;
  }

  message(): Headers {
    const sometimes = (value: string) => (this.#random.between(0, 3) ? value : undefined);
    const orJunk = (value: string) => (this.#random.between(0, 5) ? value : "many");
    return {
      count: sometimes(orJunk(this.#pick("", "", "+", "-", "0") + this.#random.between(0, 6))),
      price: sometimes(orJunk(this.#pick(`${this.#random.between(-8, 8) / 4 || 1}`, "1e0", ".5"))),
      id: sometimes(this.#long()),
      name: sometimes(this.#text()),
      flag: sometimes(this.#pick("true", "TRUE", "false", "False")),
      always: this.#text(),
      JMSType: sometimes(this.#text()),
      JMSPriority: this.#random.between(0, 9),
      JMSTimestamp: 1_700_000_000_000 + this.#random.between(0, 3),
    };
  }

  selector(depth = 3): string {
    if (depth === 0) return this.#predicate();
    const inner = () => this.selector(this.#random.between(0, depth - 1));
    return this.#either(
      () => `${inner()} ${this.#word("AND")} ${inner()}`,
      () => `${inner()} ${this.#word("OR")} ${inner()}`,
      () => `${this.#word("NOT")} (${inner()})`,
      () => `(${inner()})${this.#pick("", "", " /* OR */", " -- OR\n")}`,
      () => this.#predicate(),
    );
  }

  #predicate(): string {
    const comparison = this.#pick("=", "<>", ...ORDERS);
    const not = this.#pick("", `${this.#word("NOT")} `);
    const text = this.#pick("name", "always", "JMSType");
    const list = Array.from({ length: this.#random.between(1, 8) }, () => quoted(this.#text()));
    return this.#either(
      () => `count ${comparison} ${this.#integer()}`,
      () => `count ${comparison} JMSPriority`,
      () => `${this.#integer()} ${this.#pick(...ORDERS)} count`,
      () => `count ${not}BETWEEN ${this.#integer()} AND ${this.#integer()}`,
      () => `price ${comparison} ${this.#decimal()}`,
      () => `price ${not}between ${this.#decimal()} and ${this.#decimal()}`,
      () => `id ${comparison} ${this.#long()}`,
      () => `JMSTimestamp - 1700000000000 ${comparison} ${this.#integer()}`,
      () => `${this.#arithmetic(3)} ${comparison} ${this.#arithmetic(1)}`,
      () => `${text} ${this.#pick("=", "<>")} ${list[0]}`,
      () => `${text} ${comparison} always`,
      () => `${text} ${not}${this.#word("IN")} (${list.join(", ")})`,
      () => `${text} ${not}${this.#word("LIKE")} ${this.#pattern()}`,
      () => `${text} ${not}LIKE ${this.#pattern()}`,
      () => `${this.#pick("count", "name", "JMSType", "Name")} IS ${not}${this.#word("NULL")}`,
      () => `flag ${this.#pick("=", "<>")} ${this.#word(this.#pick("TRUE", "FALSE"))}`,
      () => this.#word(this.#pick("TRUE", "FALSE")),
    );
  }

  /** Small, with no division by zero, and never −0, which ActiveMQ takes to be less than 0. */
  #arithmetic(depth: number): string {
    return `${this.#term(depth)} + 0`;
  }

  #term(depth: number): string {
    if (depth === 0) return this.#pick("JMSPriority", this.#integer(), this.#decimal());
    const inner = () => this.#term(this.#random.between(0, depth - 1));
    return this.#either(
      () => `${inner()} ${this.#pick("+", "-", "*")} ${inner()}`,
      () => `${inner()} ${this.#pick("/", "%")} ${this.#random.between(1, 4)}`,
      () => `${this.#pick("", "-")}(${inner()})`,
    );
  }

  #pattern(): string {
    const escaping = this.#random.between(0, 1) === 1;
    const pieces = Array.from({ length: this.#random.between(0, 4) }, () => {
      const letter = this.#pick(...LETTERS);
      return this.#pick("%", "_", escaping && "%_!".includes(letter) ? `!${letter}` : letter);
    });
    return quoted(pieces.join("")) + (escaping ? " ESCAPE '!'" : "");
  }

  #text(): string {
    const length = this.#random.between(0, 3);
    return Array.from({ length }, () => this.#pick(...LETTERS)).join("");
  }

  #integer(): string {
    const n = this.#random.between(0, 9);
    return this.#pick(`${n}`, `${n}`, `-${n}`, `0x${n}`, `0${n.toString(8)}`, `${n + 1}L`);
  }

  #decimal(): string {
    return this.#pick("0.5", ".25", "1.", "1.0", "-1.5", "15e-1", "2E0");
  }

  #long(): string {
    return `${2n ** 53n + BigInt(this.#random.between(-1, 3))}`;
  }

  #word(keyword: string): string {
    return this.#pick(keyword, keyword.toLowerCase());
  }

  #pick<T>(...choices: T[]): T {
    return choices[this.#random.between(0, choices.length - 1)];
  }

  #either(...makers: (() => string)[]): string {
    return this.#pick(...makers)();
  }
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
