import { FIRST_PRIVATE_KEY } from "../../codec/api.ts";
import { boolean, int16, string } from "../../codec/index.ts";

/** Every private key, in one place so that none is given twice. */
export const KEY = {
  Find: FIRST_PRIVATE_KEY,
  GetMessage: FIRST_PRIVATE_KEY + 1,
  PurgeTopic: FIRST_PRIVATE_KEY + 2,
  Backup: FIRST_PRIVATE_KEY + 3,
  ResumeTimers: FIRST_PRIVATE_KEY + 4,
} as const;

export const firstVersion = { minVersion: 0, maxVersion: 0, firstFlexibleVersion: 0 } as const;

/** The broker's own word on an error, in tags that Kafka does not use and its clients step over. */
export const brokerError = {
  /** Such as `BROKER_STALE_LEASE`. Kafka's numbers cannot tell all of them apart. */
  brokerCode: string.default("").tagged(FIRST_PRIVATE_KEY),
  retriable: boolean.default(false).tagged(FIRST_PRIVATE_KEY + 1),
};

/** Starts every private response. After an error, the other fields have their defaults. */
export const outcome = {
  errorCode: int16.default(0),
  errorMessage: string.nullable().default(null),
  ...brokerError,
};
