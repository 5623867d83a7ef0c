// Looking after the groups that commit offsets.

import { array, boolean, defineApi, int32, int64, string } from "../../codec/index.ts";
import { firstVersion, KEY, outcome } from "./call.ts";
import { optionalText, start } from "./subscription-fields.ts";

const name = { topic: string, group: string };

export const ListOffsetGroups = defineApi({
  key: KEY.ListOffsetGroups,
  name: "ListOffsetGroups",
  ...firstVersion,
  request: { topic: optionalText },
  response: { ...outcome, groups: array({ ...name, lag: int64 }).default([]) },
});

export const ResetOffsets = defineApi({
  key: KEY.ResetOffsets,
  name: "ResetOffsets",
  ...firstVersion,
  request: { ...name, ...start, dryRun: boolean.default(false) },
  response: {
    ...outcome,
    moves: array({ partition: int32, from: int64, to: int64, end: int64 }).default([]),
  },
});

export const ForgetOffsets = defineApi({
  key: KEY.ForgetOffsets,
  name: "ForgetOffsets",
  ...firstVersion,
  request: name,
  response: outcome,
});
