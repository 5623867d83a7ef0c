// Looking after subscriptions.

import { array, boolean, defineApi, int32, int64, string } from "../../codec/index.ts";
import { firstVersion, KEY, outcome } from "./call.ts";
import {
  optionalNumber,
  optionalText,
  page,
  place,
  settings,
  start,
  subscriptionName,
} from "./subscription-fields.ts";

const counts = {
  lag: int64,
  pending: int64,
  leased: int64,
  retrying: int64,
  blocked: int64,
  acknowledged: int64,
  filtered: int64,
  expired: int64,
  skipped: int64,
};

const subscriptions = array({
  ...subscriptionName,
  ephemeral: boolean,
  paused: boolean,
  stalled: boolean,
  members: int32,
  deadLetters: int64,
  ...counts,
  /** Always one. */
  settings: array(settings),
}).default([]);

const pendingMessages = array({
  ...place,
  state: string,
  attempts: int32,
  lastError: optionalText,
  until: optionalNumber,
  member: optionalText,
}).default([]);

/** By topic and then group. */
export const ListSubscriptions = defineApi({
  key: KEY.ListSubscriptions,
  name: "ListSubscriptions",
  ...firstVersion,
  request: { topic: optionalText },
  response: { ...outcome, subscriptions },
});

export const DescribeSubscription = defineApi({
  key: KEY.DescribeSubscription,
  name: "DescribeSubscription",
  ...firstVersion,
  request: subscriptionName,
  response: {
    ...outcome,
    /** One. */
    subscriptions,
    members: array({ label: string, joinedAt: int64, leased: int64 }).default([]),
    partitions: array({ ...place, end: int64, stalled: boolean, ...counts }).default([]),
    lagMs: int64.default(0),
    /** One, or none. */
    stuck: pendingMessages,
  },
});

/** Creates a subscription if it is missing, as Join does. */
export const EnsureSubscription = defineApi({
  key: KEY.EnsureSubscription,
  name: "EnsureSubscription",
  ...firstVersion,
  request: { ...subscriptionName, ...settings, ...start },
  response: { ...outcome, subscriptions },
});

export const ConfigureSubscription = defineApi({
  key: KEY.ConfigureSubscription,
  name: "ConfigureSubscription",
  ...firstVersion,
  request: { ...subscriptionName, ...settings },
  response: { ...outcome, subscriptions },
});

/** A page of the messages that a subscription has taken up and not finished. */
export const ListPending = defineApi({
  key: KEY.ListPending,
  name: "ListPending",
  ...firstVersion,
  request: { ...subscriptionName, ...page },
  response: { ...outcome, items: pendingMessages, cursor: optionalText },
});

/** Makes one pending message ready now, or a dead letter. */
export const Intervene = defineApi({
  key: KEY.Intervene,
  name: "Intervene",
  ...firstVersion,
  request: { ...subscriptionName, ...place, deadLetter: boolean },
  response: { ...outcome, done: boolean.default(false) },
});

/** Pauses or resumes. */
export const PauseSubscription = defineApi({
  key: KEY.PauseSubscription,
  name: "PauseSubscription",
  ...firstVersion,
  request: { ...subscriptionName, paused: boolean },
  response: outcome,
});

export const SeekSubscription = defineApi({
  key: KEY.SeekSubscription,
  name: "SeekSubscription",
  ...firstVersion,
  request: { ...subscriptionName, ...start, dryRun: boolean.default(false) },
  response: {
    ...outcome,
    moves: array({ partition: int32, from: int64, to: int64, end: int64 }).default([]),
  },
});

export const DeleteSubscription = defineApi({
  key: KEY.DeleteSubscription,
  name: "DeleteSubscription",
  ...firstVersion,
  request: subscriptionName,
  response: outcome,
});
