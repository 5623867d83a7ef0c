import { BrokerError } from "../errors.ts";

/** Nothing, if the topic, subscription or transaction has gone since it was listed. */
export async function unlessGone<Result>(looking: Promise<Result>): Promise<Result | undefined> {
  try {
    return await looking;
  } catch (error) {
    if (error instanceof BrokerError && error.code.startsWith("BROKER_UNKNOWN_")) return undefined;
    throw error;
  }
}
