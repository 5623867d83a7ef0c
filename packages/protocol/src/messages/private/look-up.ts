import {
  array,
  bytes,
  defineApi,
  int32,
  int64,
  saturatingInt64,
  string,
} from "../../codec/index.ts";
import { firstVersion, KEY, outcome } from "./call.ts";

const messages = array({
  topic: string,
  /** The broker's number for the topic. With the next two it is the message's id. */
  topicId: int64,
  partition: int32,
  offset: int64,
  timestamp: int64,
  key: bytes.nullable(),
  value: bytes.nullable(),
  /** A key is UTF-8, and may be longer than the protocol's strings. */
  headers: array({ key: bytes, value: bytes.nullable() }),
}).default([]);

/** A page of the messages that have a key, or that value in an indexed header: newest first. */
export const Find = defineApi({
  key: KEY.Find,
  name: "Find",
  ...firstVersion,
  request: {
    key: bytes,
    /** Null looks in every topic. */
    topic: string.nullable().default(null),
    /** Bounds on a message's timestamp, both inclusive. */
    since: saturatingInt64.default(-Infinity),
    until: saturatingInt64.default(Infinity),
    limit: int32.default(100),
    /** From the page before. */
    cursor: string.nullable().default(null),
  },
  response: {
    ...outcome,
    messages,
    /** Null on the last page. Any other may hold fewer than `limit`. */
    cursor: string.nullable().default(null),
  },
});

/** One message by its id. */
export const GetMessage = defineApi({
  key: KEY.GetMessage,
  name: "GetMessage",
  ...firstVersion,
  request: {
    /** A name, if given, stands in for `topicId`. */
    topic: string.nullable().default(null),
    topicId: saturatingInt64.default(-1),
    partition: int32,
    offset: saturatingInt64,
  },
  response: {
    ...outcome,
    /** One, or none if it is not kept. */
    messages,
  },
});
