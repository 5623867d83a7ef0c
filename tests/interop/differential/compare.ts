import { isDeepStrictEqual } from "node:util";
import { ErrorCode } from "@varve/protocol";

/** A request and its answer, normalized. */
export interface Exchange {
  readonly call: string;
  readonly version: number;
  readonly request: unknown;
  readonly answer: unknown;
}

/** One field in which two answers differ. */
export interface Difference {
  /** As `Fetch.topics.partitions.errorCode`. */
  readonly field: string;
  readonly varve: unknown;
  readonly kafka: unknown;
  /** The objects that have the field. */
  readonly within: { readonly varve: Fields; readonly kafka: Fields };
}

/** A kind of difference that is meant. */
export interface Excuse {
  /** Words of docs/compatibility.md, where its reason is given. */
  readonly documented: string;
  covers(difference: Difference, exchange: Exchange): boolean;
}

type Fields = Readonly<Record<string, unknown>>;

export const EVERYWHERE: readonly Excuse[] = [
  {
    documented: "A partition has no leader epoch",
    covers: ({ field, varve }) =>
      /^(Metadata|ListOffsets)\..*leaderEpoch$/.test(field) && varve === -1,
  },
  {
    documented: "A refused send names no start offset",
    covers: ({ field, within }) =>
      field.startsWith("Produce.") &&
      field.endsWith("logStartOffset") &&
      within.varve.errorCode !== 0,
  },
  {
    documented: "A repeated batch is answered without a log append time",
    covers: ({ field, varve }) => field.endsWith("logAppendTimeMs") && varve === -1,
  },
  {
    documented: "A fetch that is out of range is told the partition's start and end",
    covers: ({ field, kafka, within }) =>
      field.startsWith("Fetch.") &&
      within.kafka.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE &&
      kafka === -1,
  },
  {
    documented: "may be refused for its other fault",
    covers: ({ field, varve, kafka }) =>
      field.endsWith("partitions.errorCode") &&
      varve !== 0 &&
      kafka === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  },
];

/** The first of each kind of difference that no excuse covers. Later ones often follow from it. */
export function unexplained(
  varve: readonly Exchange[],
  kafka: readonly Exchange[],
  excuses: readonly Excuse[],
): string[] {
  const firsts = new Map<string, string>();
  for (let at = 0; at < Math.max(varve.length, kafka.length); at++) {
    const [ours, theirs] = [varve.at(at), kafka.at(at)];
    if (!ours || !theirs || asked(ours) !== asked(theirs)) {
      const parted = `#${at}: Varve was asked ${asked(ours)}, and Kafka ${asked(theirs)}`;
      return [...firsts.values(), parted];
    }
    const answers = { varve: { [ours.call]: ours.answer }, kafka: { [ours.call]: theirs.answer } };
    for (const found of differences("", answers)) {
      if (excuses.some((excuse) => excuse.covers(found, ours))) continue;
      const values = `Varve ${JSON.stringify(found.varve)}, Kafka ${JSON.stringify(found.kafka)}`;
      const kind = found.field + (found.field.endsWith("errorCode") ? values : "");
      if (!firsts.has(kind)) firsts.set(kind, `#${at} ${found.field}: ${values}. ${asked(ours)}`);
    }
  }
  return [...firsts.values()];
}

function asked(exchange: Exchange | undefined) {
  if (!exchange) return "nothing";
  return `${exchange.call} ${exchange.version} ${JSON.stringify(exchange.request)}`;
}

function* differences(path: string, within: Difference["within"]): Generator<Difference> {
  const names = new Set([...Object.keys(within.varve), ...Object.keys(within.kafka)]);
  // Where the errors differ, so does all else.
  const onlyError = within.varve.errorCode !== within.kafka.errorCode;
  for (const name of onlyError ? ["errorCode"] : names) {
    const [varve, kafka] = [within.varve[name], within.kafka[name]];
    if (isDeepStrictEqual(varve, kafka)) continue;
    const field = Array.isArray(within.varve) ? path : path ? `${path}.${name}` : name;
    const alike =
      isObject(varve) && isObject(kafka) && Object.keys(varve).length === Object.keys(kafka).length;
    if (alike) yield* differences(field, { varve, kafka });
    else yield { field, varve, kafka, within };
  }
}

function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}
