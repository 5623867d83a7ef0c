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
  response: { ...outcome, groups: array({ ...name, members: int32, lag: int64 }).default([]) },
});

/** `state` is null if the group has neither offsets in the topic, nor members that read it. */
export const DescribeOffsetGroup = defineApi({
  key: KEY.DescribeOffsetGroup,
  name: "DescribeOffsetGroup",
  ...firstVersion,
  request: name,
  response: {
    ...outcome,
    state: optionalText,
    generation: int32.default(0),
    protocol: optionalText,
    members: array({
      memberId: string,
      instanceId: optionalText,
      clientId: string,
      host: string,
      joinedAt: int64,
      partitions: array(int32),
    }).default([]),
    partitions: array({
      partition: int32,
      offset: int64,
      end: int64,
      lag: int64,
      skipped: int64,
    }).default([]),
  },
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
