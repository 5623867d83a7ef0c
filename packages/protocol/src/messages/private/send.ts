import {
  array,
  boolean,
  bytes,
  defineApi,
  int16,
  int32,
  int64,
  string,
} from "../../codec/index.ts";
import { firstVersion, KEY, outcome } from "./call.ts";

export const content = {
  key: bytes.nullable(),
  value: bytes.nullable(),
  /** A key is UTF-8, and may be longer than the protocol's strings. */
  headers: array({ key: bytes, value: bytes.nullable() }),
};

/** Its labels and its schedule are among its headers. */
export const outgoing = {
  ...content,
  /** −1 leaves the choice to the broker. */
  partition: int32.default(-1),
  timestamp: int64,
};

/** Up to 64 bytes, unique to one call. A repeat of the call gets the first answer. */
export const token = string.nullable().default(null);

/** Stores messages, all or none, but for those whose `dedupeId` the topic has seen. */
export const SendMessages = defineApi({
  key: KEY.SendMessages,
  name: "SendMessages",
  ...firstVersion,
  request: {
    topic: string,
    token,
    /** An idempotent producer's place, whose epoch keeps this call in order with its batches. −1 is none. */
    producerId: int64.default(-1),
    producerEpoch: int16.default(0),
    baseSequence: int32.default(0),
    /** Where those batches go: to this partition of the topic, or else of `__varve_delay`. */
    producerPartition: int32.default(0),
    producerSchedules: boolean.default(false),
    messages: array({
      ...outgoing,
      dedupeId: string.nullable().default(null),
      /** −1 is the broker's default. */
      dedupeWindowMs: int64.default(-1),
    }),
  },
  response: {
    ...outcome,
    /** One for each message. A duplicate's is the place of the first. */
    receipts: array({ topic: string, partition: int32, offset: int64, duplicate: boolean }).default(
      [],
    ),
  },
});
