import { array, boolean, bytes, defineApi, int32, int64, string } from "../../codec/index.ts";
import { firstVersion, KEY, outcome } from "./call.ts";
import {
  content,
  filter,
  optionalNumber,
  optionalText,
  page,
  place,
  subscriptionName,
} from "./subscription-fields.ts";

/** A dead letter must match all that is given. */
const choice = {
  ...subscriptionName,
  ...filter,
  reason: optionalText,
  /** Text that its error contains. */
  error: optionalText,
  key: bytes.nullable().default(null),
  partition: optionalNumber,
  offset: optionalNumber,
  /** Bounds on when it died, both inclusive. */
  since: optionalNumber,
  until: optionalNumber,
};

const cause = {
  /** `exhausted`, `rejected` or `expired`. */
  reason: string,
  error: string,
};

const change = {
  ...firstVersion,
  request: { ...choice, dryRun: boolean.default(false) },
  response: { ...outcome, matched: int64.default(0), done: int64.default(0) },
};

export const ListDeadLetters = defineApi({
  key: KEY.ListDeadLetters,
  name: "ListDeadLetters",
  ...firstVersion,
  request: { ...choice, ...page },
  response: {
    ...outcome,
    items: array({ ...place, ...cause, attempts: int32, diedAt: int64, ...content }).default([]),
    cursor: optionalText,
  },
});

/** Dead letters counted by reason and error, the commonest first. */
export const CountDeadLetters = defineApi({
  key: KEY.CountDeadLetters,
  name: "CountDeadLetters",
  ...firstVersion,
  request: subscriptionName,
  response: {
    ...outcome,
    causes: array({ ...cause, count: int64 }).default([]),
    others: int64.default(0),
  },
});

export const RedriveDeadLetters = defineApi({
  key: KEY.RedriveDeadLetters,
  name: "RedriveDeadLetters",
  ...change,
});

export const DiscardDeadLetters = defineApi({
  key: KEY.DiscardDeadLetters,
  name: "DiscardDeadLetters",
  ...change,
});
