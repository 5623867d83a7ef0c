import type { Handler } from "../handler.ts";
import { abortKafkaTransaction, listKafkaTransactions } from "./admin.ts";
import {
  addOffsetsToTxn,
  addPartitionsToTxn,
  endTxn,
  initProducerId,
  txnOffsetCommit,
} from "./producers.ts";

export const KAFKA_TRANSACTION_HANDLERS: readonly Handler[] = [
  initProducerId,
  addPartitionsToTxn,
  addOffsetsToTxn,
  txnOffsetCommit,
  endTxn,
  listKafkaTransactions,
  abortKafkaTransaction,
];
