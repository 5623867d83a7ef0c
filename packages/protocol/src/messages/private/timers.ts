import { array, boolean, defineApi, int32, int64, string } from "../../codec/index.ts";
import { firstVersion, KEY, outcome } from "./call.ts";
import { content, token } from "./send.ts";

const name = {
  topic: string,
  /** The sender's `timerId`, or a handle from a listing. */
  timer: string,
  isHandle: boolean.default(false),
};

/** A number that does not apply is −1. */
const timers = array({
  topic: string,
  handle: string,
  timerId: string.nullable().default(null),
  dueAt: int64,
  scheduledAt: int64,
  partition: int32.default(-1),
  everyMs: int64.default(-1),
  cron: string.nullable().default(null),
  timeZone: string.nullable().default(null),
  times: int64.default(-1),
  ...content,
}).default([]);

/** A page of the pending timers, the soonest first. */
export const ListTimers = defineApi({
  key: KEY.ListTimers,
  name: "ListTimers",
  ...firstVersion,
  request: {
    /** Null lists every topic's. */
    topic: string.nullable().default(null),
    limit: int32.default(100),
    cursor: string.nullable().default(null),
  },
  response: {
    ...outcome,
    timers,
    /** Null on the last page. Any other may be short, or empty. */
    cursor: string.nullable().default(null),
    /** Over all pages. */
    total: int64.default(0),
    paused: boolean.default(false),
  },
});

export const GetTimer = defineApi({
  key: KEY.GetTimer,
  name: "GetTimer",
  ...firstVersion,
  request: name,
  /** One, or none if it is not pending. */
  response: { ...outcome, timers },
});

export const CancelTimer = defineApi({
  key: KEY.CancelTimer,
  name: "CancelTimer",
  ...firstVersion,
  request: { ...name, token },
  /** `cancelled`, `already-fired` or `not-found`. */
  response: { ...outcome, result: string.default("") },
});

/** Delivers a timer's message now. */
export const FireTimer = defineApi({
  key: KEY.FireTimer,
  name: "FireTimer",
  ...firstVersion,
  request: { ...name, token },
  /** `fired`, `already-fired` or `not-found`. */
  response: { ...outcome, result: string.default("") },
});
