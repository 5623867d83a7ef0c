import { array, boolean, defineApi, int32, int64, string } from "../../codec/index.ts";
import { firstVersion, KEY, outcome } from "./call.ts";
import { content, outgoing } from "./send.ts";

const name = { producer: string, id: string };

/** `open`, `committed` or `rolled-back`. */
const state = string.nullable().default(null);

const transactions = array({
  ...name,
  preparedAt: int64,
  ageMs: int64,
  checks: int32,
  unresolved: boolean,
  topics: array(string),
  acknowledgedTopics: array(string),
  messages: int32,
  acknowledgements: int32,
}).default([]);

/** Stores messages unseen, and holds leases. A repeat changes nothing. */
export const PrepareTransaction = defineApi({
  key: KEY.PrepareTransaction,
  name: "PrepareTransaction",
  ...firstVersion,
  request: {
    ...name,
    messages: array({ topic: string, ...outgoing }),
    acknowledge: array({ subscriptionId: int64, partition: int32, offset: int64, token: int64 }),
  },
  response: { ...outcome, state },
});

/** Commits or rolls back. The first outcome wins, and a repeat of it succeeds. */
export const EndTransaction = defineApi({
  key: KEY.EndTransaction,
  name: "EndTransaction",
  ...firstVersion,
  request: { ...name, commit: boolean },
  response: outcome,
});

/** Check-back: waits for open transactions that their producer is due to be asked about. */
export const AwaitChecks = defineApi({
  key: KEY.AwaitChecks,
  name: "AwaitChecks",
  ...firstVersion,
  request: { producer: string, limit: int32, maxWaitMs: int32 },
  response: { ...outcome, transactions },
});

/** A page of the open transactions, by producer and id. */
export const ListTransactions = defineApi({
  key: KEY.ListTransactions,
  name: "ListTransactions",
  ...firstVersion,
  request: {
    producer: string.nullable().default(null),
    limit: int32.default(100),
    cursor: string.nullable().default(null),
  },
  response: { ...outcome, transactions, cursor: string.nullable().default(null) },
});

export const GetTransaction = defineApi({
  key: KEY.GetTransaction,
  name: "GetTransaction",
  ...firstVersion,
  request: name,
  response: {
    ...outcome,
    /** Null if it is unknown, or forgotten. */
    state,
    /** While it is open. */
    messages: array({ topic: string, ...content }).default([]),
  },
});

/** The open transactions of Kafka's producers, the oldest first. */
export const ListKafkaTransactions = defineApi({
  key: KEY.ListKafkaTransactions,
  name: "ListKafkaTransactions",
  ...firstVersion,
  request: { limit: int32.default(100) },
  response: {
    ...outcome,
    transactions: array({
      transactionalId: string,
      producerId: int64,
      epoch: int32,
      startedAt: int64,
      ageMs: int64,
      timeoutMs: int32,
      partitions: int32,
      topics: array(string),
      groups: array(string),
      heldBack: int64,
    }).default([]),
  },
});

/** Aborts the open transaction of a Kafka producer, and fences that producer. */
export const AbortKafkaTransaction = defineApi({
  key: KEY.AbortKafkaTransaction,
  name: "AbortKafkaTransaction",
  ...firstVersion,
  request: { transactionalId: string },
  response: outcome,
});
