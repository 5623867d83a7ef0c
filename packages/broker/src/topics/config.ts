import { INDEXED_HEADER_BYTES_MAX } from "../engine/limits.ts";
import { BrokerError, quote } from "../errors.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const VALUE_LENGTH_MAX = 255;
const NAMES = [
  "cleanup.policy",
  "delete.retention.ms",
  "index.header",
  "index.keys",
  "max.message.bytes",
  "min.cleanable.dirty.ratio",
  "min.compaction.lag.ms",
  "priority.enabled",
  "retention.bytes",
  "retention.consumed",
  "retention.ms",
] as const;
/** Kafka Streams gives these to its own topics. They are checked, and have no effect. */
const WITHOUT_EFFECT = ["message.timestamp.type", "segment.bytes"] as const;
const KNOWN = [...NAMES, ...WITHOUT_EFFECT];

/** Settings as text, under Kafka's names where Kafka has one. */
export type TopicConfig = Readonly<Record<string, string>>;

/** A limit that is off is `Infinity`. */
export interface TopicSettings {
  /** `cleanup.policy` includes `delete`: the three kinds of retention apply. */
  readonly expires: boolean;
  /** `cleanup.policy` includes `compact`: only each key's last message is kept. */
  readonly compacts: boolean;
  readonly retentionMs: number;
  readonly retentionBytes: number;
  readonly untilConsumed: boolean;
  readonly tombstoneMs: number;
  readonly compactionLagMs: number;
  readonly dirtyRatio: number;
  readonly maxBatchBytes: number;
  /** Subscriptions deliver by each message's priority. */
  readonly prioritized: boolean;
  readonly indexing: { readonly keys: boolean; readonly header: string | undefined };
}

interface Parser<Value> {
  readonly expected: string;
  parse(text: string): Value | undefined;
}

const count: Parser<number> = {
  expected: "a whole number",
  // Java's Long.MAX_VALUE is the usual way to say "never", and needs no precision.
  parse: (text) => (/^\d{1,19}$/.test(text) ? Number(text) : undefined),
};
const limit: Parser<number> = {
  expected: "a whole number, or -1 for no limit",
  parse: (text) => (text === "-1" ? Infinity : count.parse(text)),
};
const flag: Parser<boolean> = {
  expected: "true or false",
  parse: (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : undefined),
};
const ratio: Parser<number> = {
  expected: "a number from 0 to 1",
  parse: (text) => (/^(0|0?\.\d+|1(\.0+)?)$/.test(text) ? Number(text) : undefined),
};
const policies: Parser<string[]> = {
  expected: "delete, compact, or compact,delete",
  parse(text) {
    const names = text.split(",").map((name) => name.trim());
    return names.every((name) => name === "delete" || name === "compact") ? names : undefined;
  },
};
const createTime: Parser<string> = {
  expected: "CreateTime, since batches are stored as they arrive",
  parse: (text) => (text === "CreateTime" ? text : undefined),
};
const headerName: Parser<string> = {
  expected: `a header's name, of 1 to ${INDEXED_HEADER_BYTES_MAX} bytes`,
  parse: (text) =>
    text !== "" && Buffer.byteLength(text) <= INDEXED_HEADER_BYTES_MAX ? text : undefined,
};

/** Checks a topic's settings, and fills in the defaults. `maxBatchBytes` is the broker's limit. */
export function settingsOf(config: TopicConfig, maxBatchBytes: number): TopicSettings {
  requireKnownSettings(Object.keys(config));
  const read = <Value>(name: (typeof KNOWN)[number], parser: Parser<Value>): Value | undefined => {
    if (!Object.hasOwn(config, name)) return undefined;
    const text: unknown = config[name];
    const value =
      typeof text === "string" && text.length <= VALUE_LENGTH_MAX
        ? parser.parse(text.trim())
        : undefined;
    if (value !== undefined) return value;
    const asText = typeof text === "string" ? "" : ", as text";
    throw new BrokerError(
      "BROKER_INVALID_CONFIG",
      `${name} is ${quote(text)}; give ${parser.expected}${asText}.`,
    );
  };

  read("message.timestamp.type", createTime);
  read("segment.bytes", count);
  const policy = read("cleanup.policy", policies) ?? ["delete"];
  const untilConsumed = read("retention.consumed", flag) ?? false;
  return {
    expires: policy.includes("delete"),
    compacts: policy.includes("compact"),
    // Whoever asks to keep messages until they are consumed does not expect a week's limit on that.
    retentionMs: read("retention.ms", limit) ?? (untilConsumed ? Infinity : 7 * DAY_MS),
    retentionBytes: read("retention.bytes", limit) ?? Infinity,
    untilConsumed,
    tombstoneMs: read("delete.retention.ms", count) ?? DAY_MS,
    compactionLagMs: read("min.compaction.lag.ms", count) ?? 0,
    dirtyRatio: read("min.cleanable.dirty.ratio", ratio) ?? 0.5,
    maxBatchBytes: Math.min(read("max.message.bytes", count) ?? Infinity, maxBatchBytes),
    prioritized: read("priority.enabled", flag) ?? false,
    indexing: { keys: read("index.keys", flag) ?? true, header: read("index.header", headerName) },
  };
}

export function requireKnownSettings(names: readonly string[]): void {
  const unknown = names.find((name) => !KNOWN.some((known) => known === name));
  if (unknown === undefined) return;
  const message = `A topic has no setting ${quote(unknown)}. Use one of ${NAMES.join(", ")}.`;
  throw new BrokerError("BROKER_INVALID_CONFIG", message);
}
