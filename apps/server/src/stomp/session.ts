import { BrokerError } from "@varve/broker";
import { Destinations, isTemporary } from "./destinations.ts";
import { StompError } from "./errors.ts";
import { type Frame, required } from "./frames/frame.ts";
import { refusal } from "./handshake.ts";
import { messageIn } from "./messages.ts";
import type { Peer } from "./peer.ts";
import { Subscribers } from "./subscribers.ts";
import { Transactions } from "./transactions.ts";

const NACKED = "The consumer answered NACK.";

/** Translates a connected client's frames into calls of the broker. */
export class Session {
  readonly #peer: Peer;
  readonly #destinations: Destinations;
  readonly #subscribers: Subscribers;
  readonly #transactions: Transactions;

  constructor(peer: Peer) {
    this.#peer = peer;
    this.#destinations = new Destinations(peer);
    this.#subscribers = new Subscribers(peer, this.#destinations);
    this.#transactions = new Transactions(peer);
  }

  get subscribed(): boolean {
    return this.#subscribers.size > 0;
  }

  /** Whether `handle` reaches the broker before it returns, so that the next frame need not wait. */
  overlaps(frame: Frame): boolean {
    const { command } = frame;
    if (command === "SEND") return this.#unprepared(frame).length === 0;
    return command === "ACK" || command === "NACK" || command === "BEGIN";
  }

  /** Resolves once what the frame did is durable. */
  async handle(frame: Frame): Promise<void> {
    switch (frame.command) {
      case "SEND":
        return this.#asPart(frame, (transaction) => this.#send(frame, transaction));
      case "ACK":
        return this.#asPart(frame, (transaction) => this.#answer(frame, transaction));
      case "NACK":
        if (!frame.headers.has("transaction")) return this.#answer(frame, undefined);
        throw new StompError(
          "STOMP_UNSUPPORTED",
          "NACK cannot be in a transaction; send it alone.",
        );
      case "SUBSCRIBE":
        return this.#subscribers.subscribe(frame);
      case "UNSUBSCRIBE":
        return this.#subscribers.unsubscribe(frame);
      case "BEGIN":
        return this.#transactions.begin(required(frame, "transaction"), frame.bytes);
      case "COMMIT":
        return this.#transactions.commit(required(frame, "transaction"));
      case "ABORT":
        return this.#transactions.abort(required(frame, "transaction"));
      default:
        throw refusal(`${frame.command} came on a connection that is open already; send it once.`);
    }
  }

  /** Open transactions need no undoing. It never rejects. */
  async close(): Promise<void> {
    await this.#subscribers.close();
    await this.#destinations.close();
  }

  async #asPart(frame: Frame, act: (transaction?: string) => Promise<void>): Promise<void> {
    const transaction = frame.headers.get("transaction");
    try {
      await act(transaction);
    } catch (error) {
      if (transaction !== undefined) this.#transactions.spoil(transaction);
      throw error;
    }
  }

  async #send(frame: Frame, transaction: string | undefined): Promise<void> {
    const destinations = this.#destinations;
    const { principal } = this.#peer;
    const name = required(frame, "destination");
    for (const missing of this.#unprepared(frame)) await destinations.prepare(missing, "produce");
    const { topic } = destinations.resolve(name);
    const replyTo = frame.headers.get("reply-to");
    const message = messageIn(frame, replyTo && destinations.forOthers(replyTo));
    principal.require("produce", topic);
    if (transaction === undefined) await principal.broker.send(topic, [message]);
    else this.#transactions.send(transaction, topic, message, frame.bytes);
  }

  /** The destinations that a SEND must wait for. */
  #unprepared({ headers }: Frame): string[] {
    const [name, replyTo] = [headers.get("destination"), headers.get("reply-to")];
    return [name, replyTo !== undefined && isTemporary(replyTo) ? replyTo : undefined].filter(
      (one): one is string => one !== undefined && !this.#destinations.isReady(one),
    );
  }

  async #answer(frame: Frame, transaction: string | undefined): Promise<void> {
    const answered = this.#subscribers.answeredBy(frame);
    if (transaction !== undefined) return this.#transactions.acknowledge(transaction, answered);
    const verdict =
      frame.command === "ACK"
        ? ({ outcome: "acknowledge" } as const)
        : ({ outcome: "reject", error: NACKED } as const);
    const answers = answered.messages.map(({ lease }) => ({ ...lease, ...verdict }));
    const settled = this.#peer.principal.broker.subscriptions.settle(answers);
    answered.subscriber.forget(answered.messages);
    if (!(await settled).includes(false)) return;
    const message =
      "A message was taken back before its answer came, as by a seek or a purge. Expect that it may come again.";
    throw new BrokerError("BROKER_STALE_LEASE", message);
  }
}
