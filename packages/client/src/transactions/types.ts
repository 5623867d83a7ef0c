import type { OutgoingMessage } from "../topics/define.ts";
import type { PageOf, Paging } from "../groups/types.ts";
import type { Message } from "../types.ts";
import type { Acknowledgeable } from "./participant.ts";

export interface Transactions {
  /**
   * Makes transactions under a name that every instance of one service shares, and answers the
   * broker's questions about those that any of them left open.
   */
  (producer: string, options: TransactionOptions): Transactor;

  /** A page of the open transactions, by producer and id. */
  list(options?: TransactionListOptions): Promise<PageOf<OpenTransaction>>;
  /** Undefined if it is unknown. An outcome is remembered for a day. */
  get(producer: string, id: string): Promise<TransactionDetails | undefined>;
  /** For an operator who has found out what became of the local transaction. */
  commit(producer: string, id: string): Promise<void>;
  rollBack(producer: string, id: string): Promise<void>;

  /** The open transactions of Kafka's producers, the oldest first: 100, or up to 1,000. */
  listKafka(options?: Pick<Paging, "limit">): Promise<KafkaTransaction[]>;
  /** Aborts the one that is open under this id, and fences its producer. */
  abortKafka(transactionalId: string): Promise<void>;
}

export interface TransactionOptions {
  /**
   * What became of the local transaction that was given this id. Say `rolled-back` only if it can
   * never commit: a row that is missing may be one that is not committed yet.
   */
  readonly check: (id: string, context: CheckContext) => CheckAnswer | Promise<CheckAnswer>;
}

export type CheckAnswer = "committed" | "rolled-back" | "unknown";

export interface CheckContext {
  /** Since it was prepared. */
  readonly ageMs: number;
  /** How often the broker has asked, this time included. 0 when `run` asks. */
  readonly checks: number;
  /** What `local` threw, when `run` asks. */
  readonly localError: unknown;
  /** Aborts after the client's `timeout`, or on closing. The answer is then `unknown`. */
  readonly signal: AbortSignal;
}

export interface Transactor extends AsyncDisposable {
  /**
   * Stores the messages unseen, calls `local`, and lets them appear if that succeeds. `local` must
   * record the id in its own transaction, for `check` to find.
   *
   * If `local` throws, so does this. Its database may have committed all the same, so the messages
   * go the way that `check` says.
   */
  run<Result>(
    messages: readonly OutgoingMessage[],
    local: (id: string) => Result | Promise<Result>,
    options?: RunOptions,
  ): Promise<RunResult<Result>>;
  /** The first step of `run`. What is left open is settled by `check`. */
  prepare(messages: readonly OutgoingMessage[], options?: PrepareOptions): Promise<Transaction>;
  /** Stops answering checks. */
  close(): Promise<void>;
}

export interface RunOptions {
  /** Delivered messages to acknowledge if, and only if, the transaction commits. */
  readonly acknowledge?: readonly Acknowledgeable[] | undefined;
}

export interface PrepareOptions extends RunOptions {
  /** Up to 255 bytes. Preparing it again, with the same contents, changes nothing. Default: a UUID. */
  readonly id?: string | undefined;
}

export interface RunResult<Result> {
  readonly id: string;
  /** What `local` returned. */
  readonly result: Result;
  /** `pending`: the broker did not confirm the commit, which check-back will now bring about. */
  readonly state: "committed" | "pending";
}

export type TransactionState = "open" | "committed" | "rolled-back";

/** The first outcome wins. Repeating it succeeds; the other fails with `CLIENT_TRANSACTION_CONFLICT`. */
export interface Transaction {
  readonly id: string;
  /** When it was prepared: `open`, unless the id had been used before. */
  readonly state: TransactionState;
  commit(): Promise<void>;
  rollBack(): Promise<void>;
}

export interface TransactionListOptions extends Paging {
  readonly producer?: string | undefined;
}

export interface OpenTransaction {
  readonly producer: string;
  readonly id: string;
  /** Milliseconds since 1970. */
  readonly preparedAt: number;
  readonly ageMs: number;
  readonly checks: number;
  /** Every check was made, and none brought an outcome. It waits for an operator. */
  readonly unresolved: boolean;
  /** Where its messages go, and whose messages it acknowledges. */
  readonly topics: readonly string[];
  readonly acknowledgedTopics: readonly string[];
  readonly messages: number;
  readonly acknowledgements: number;
}

export interface TransactionDetails {
  readonly state: TransactionState;
  /** While it is open. Their schedules are among their headers. */
  readonly messages: readonly Pick<Message, "topic" | "key" | "value" | "headers">[];
}

export interface KafkaTransaction {
  readonly transactionalId: string;
  readonly producerId: number;
  readonly epoch: number;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  readonly ageMs: number;
  readonly timeoutMs: number;
  readonly partitions: number;
  /** Up to 20. */
  readonly topics: readonly string[];
  readonly groups: readonly string[];
  /** The offsets that readers of what is committed wait for. */
  readonly heldBack: number;
}
