import { array, boolean, bytes, defineApi, int32, int64, string } from "../../codec/index.ts";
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
