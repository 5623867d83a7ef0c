// What the calls of members and of operators have in common.

import { array, boolean, bytes, int32, int64, string } from "../../codec/index.ts";

/** Stands for "not given" in a number. */
export const NOT_GIVEN = -1;

export const optionalNumber = int64.default(NOT_GIVEN);
export const optionalText = string.nullable().default(null);

export const subscriptionName = { topic: string, group: string };

export const place = { partition: int32, offset: int64 };

/** What a message is besides its place. */
export const content = {
  timestamp: int64,
  key: bytes.nullable(),
  value: bytes.nullable(),
  /** See `packHeaders`. */
  headers: bytes,
};

export const filter = {
  tags: array(string).nullable().default(null),
  selector: optionalText,
};

/** In a request, what is not given stays as it is. */
export const settings = {
  /** `none`, `key` or `partition`. */
  ordered: optionalText,
  /** Whether the next two are given. With both null, the filter then passes everything. */
  hasFilter: boolean.default(false),
  ...filter,
  retries: optionalNumber,
  backoffMs: array(int64).nullable().default(null),
  /** `drop` or `dead-letter`. */
  expired: optionalText,
  maxPending: optionalNumber,
};

/** At most one of these is given. */
export const start = {
  /** `earliest` or `latest`. */
  startEdge: optionalText,
  startTime: optionalNumber,
  startOffsets: array(place).nullable().default(null),
};

export const page = {
  limit: int32.default(100),
  /** From the page before. */
  cursor: optionalText,
};
