import { ErrorCode } from "@varve/protocol";
import { type Failure, translate } from "./errors.ts";

const NAMED_TWICE: Failure = {
  errorCode: ErrorCode.INVALID_REQUEST,
  errorMessage: "The request names this more than once. Name it once.",
};

/** The keys that occur more than once. Kafka refuses every mention of those. */
export function repeated(keys: Iterable<string>): Set<string> {
  const seen = new Set<string>();
  const again = new Set<string>();
  for (const key of keys) (seen.has(key) ? again : seen).add(key);
  return again;
}

/** Makes a request's changes together, so that they share a sync. Each key gets one result. */
export function changeEach<Wanted, Result>(
  all: readonly Wanted[],
  keyOf: (wanted: Wanted) => string,
  change: (wanted: Wanted) => Promise<Result | Failure>,
): Promise<[Wanted, Result | Failure][]> {
  const twice = repeated(all.map(keyOf));
  const distinct = new Map(all.map((wanted) => [keyOf(wanted), wanted]));
  return Promise.all(
    [...distinct].map(async ([key, wanted]): Promise<[Wanted, Result | Failure]> => [
      wanted,
      twice.has(key) ? NAMED_TWICE : await change(wanted).catch(translate),
    ]),
  );
}

/** Each partition that a request names, once, in the order of its first mention. */
export function partitionsByTopic(
  topics: readonly { readonly name: string; readonly partitions: readonly number[] }[],
): Map<string, number[]> {
  const distinct = new Map<string, Set<number>>();
  for (const { name, partitions } of topics) {
    const known = distinct.get(name) ?? new Set();
    for (const partition of partitions) known.add(partition);
    distinct.set(name, known);
  }
  return new Map([...distinct].map(([name, partitions]) => [name, [...partitions]]));
}
