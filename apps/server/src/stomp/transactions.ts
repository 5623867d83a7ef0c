import type { OutgoingMessage } from "@varve/broker";
import { invalidHeader, quote, StompError } from "./errors.ts";
import type { Peer } from "./peer.ts";
import type { Answered } from "./subscribers.ts";

const ID_LENGTH_MAX = 512;
/** Of messages, and again of acknowledgements: what the broker takes in one commit. */
const ITEMS_MAX = 1000;

interface Transaction {
  readonly messages: (OutgoingMessage & { readonly topic: string })[];
  readonly answers: Answered[];
  acknowledgements: number;
  bytes: number;
  /** One of its frames was refused, so the rest must not be committed. */
  spoiled: boolean;
}

/** A connection's open transactions. The broker hears of one only when it is committed. */
export class Transactions {
  readonly #peer: Peer;
  readonly #open = new Map<string, Transaction>();
  #bytes = 0;

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  /** `bytes` are its frame's, here and in `send`. */
  begin(id: string, bytes: number): void {
    const { transactions: most } = this.#peer.limits;
    if (id.length > ID_LENGTH_MAX)
      throw invalidHeader("transaction", id, `up to ${ID_LENGTH_MAX} characters`);
    if (this.#open.has(id)) {
      const message = `Transaction ${quote(id)} has begun already; give each its own name.`;
      throw new StompError("STOMP_WRONG_STATE", message);
    }
    if (this.#open.size >= most) throw overLimit(`A connection may have ${most} open transactions`);
    this.#requireRoom(bytes);
    const opened = { messages: [], answers: [], acknowledgements: 0, bytes: 0, spoiled: false };
    this.#open.set(id, opened);
    this.#count(opened, bytes);
  }

  send(id: string, topic: string, message: OutgoingMessage, bytes: number): void {
    const transaction = this.#require(id);
    if (transaction.messages.length >= ITEMS_MAX)
      throw overLimit(`A transaction may have ${ITEMS_MAX} messages`);
    this.#requireRoom(bytes);
    // A copy, or it would keep all that was read with it.
    const value = message.value instanceof Uint8Array ? new Uint8Array(message.value) : null;
    transaction.messages.push({ ...message, value, topic });
    this.#count(transaction, bytes);
  }

  acknowledge(id: string, answered: Answered): void {
    const transaction = this.#require(id);
    if (transaction.acknowledgements + answered.messages.length > ITEMS_MAX)
      throw overLimit(`A transaction may acknowledge ${ITEMS_MAX} messages`);
    transaction.acknowledgements += answered.messages.length;
    transaction.answers.push(answered);
    answered.subscriber.claim(answered.messages);
  }

  spoil(id: string): void {
    const transaction = this.#open.get(id);
    if (transaction) transaction.spoiled = true;
  }

  /** If it fails, it is aborted. */
  async commit(id: string): Promise<void> {
    const { messages, answers, spoiled } = this.#require(id);
    try {
      if (spoiled) {
        const message = `A frame of transaction ${quote(id)} was refused, so it is aborted; begin again.`;
        throw new StompError("STOMP_WRONG_STATE", message);
      }
      const acknowledge = answers.flatMap((one) => one.messages.map(({ lease }) => lease));
      await this.#peer.principal.broker.transactions.commitAtOnce({ messages, acknowledge });
      for (const answered of answers) answered.subscriber.forget(answered.messages);
    } finally {
      this.abort(id);
    }
  }

  /** As in ActiveMQ, what it would have acknowledged stays with the client, and is not sent again. */
  abort(id: string): void {
    const transaction = this.#require(id);
    this.#open.delete(id);
    this.#count(transaction, -transaction.bytes);
    for (const { subscriber, messages } of transaction.answers) subscriber.unclaim(messages);
  }

  #requireRoom(bytes: number): void {
    const { transactionBytes: most } = this.#peer.limits;
    if (this.#bytes + bytes > most)
      throw overLimit(`A connection's open transactions may hold ${most} bytes`);
  }

  #count(transaction: Transaction, bytes: number): void {
    transaction.bytes += bytes;
    this.#bytes += bytes;
    this.#peer.account.add(bytes);
  }

  #require(id: string): Transaction {
    const transaction = this.#open.get(id);
    if (transaction) return transaction;
    const message = `There is no open transaction ${quote(id)}; send BEGIN first.`;
    throw new StompError("STOMP_WRONG_STATE", message);
  }
}

function overLimit(rule: string): StompError {
  return new StompError("STOMP_LIMIT_REACHED", `${rule}; commit sooner.`);
}
