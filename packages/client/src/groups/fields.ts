// A group's options as the wire carries them. The broker has the last word on their values.

import type { EnsureSubscription, RequestInput } from "@varve/protocol";
import { invalid, label, milliseconds, timeOf, whole } from "../arguments.ts";
import { type TopicName, nameOf } from "../topics/define.ts";
import type { Duration } from "../types.ts";
import type { DryRun, GroupOptions, Place, StartAt } from "./types.ts";

export type SubscriptionFields = Omit<RequestInput<typeof EnsureSubscription>, "topic" | "group">;

/** The longest string that the protocol carries. */
const TEXT_BYTES_MAX = 32_767;
const LIST_LENGTH_MAX = 256;
const PARTITIONS_MAX = 50_000;
const YEAR_MS = 365 * 24 * 60 * 60 * 1000;

export const SETTING_NAMES = [
  "ordered",
  "tags",
  "selector",
  "retries",
  "backoff",
  "expired",
  "maxPending",
] as const;

export function named(topic: TopicName, group: string): { topic: string; group: string } {
  return { topic: nameOf(topic), group: label("The group", group) };
}

export function dryRunIn({ dryRun = false }: DryRun): boolean {
  if (typeof dryRun === "boolean") return dryRun;
  throw invalid("dryRun", dryRun, "true or false");
}

export function text(name: string, value: string): string {
  if (typeof value === "string" && Buffer.byteLength(value) <= TEXT_BYTES_MAX) return value;
  throw invalid(name, value, "text of at most 32,767 bytes");
}

export function oneOf<Word extends string>(name: string, value: Word, words: Word[]): Word {
  if (words.includes(value)) return value;
  throw invalid(name, value, `one of ${words.join(", ")}`);
}

export function count(name: string, value: number): number {
  return whole(name, value, 0, Number.MAX_SAFE_INTEGER);
}

export function ifGiven<Value, Field>(
  value: Value | undefined,
  convert: (value: Value) => Field,
): Field | undefined {
  return value === undefined ? undefined : convert(value);
}

export function filterFields({
  tags,
  selector,
}: GroupOptions): Pick<SubscriptionFields, "tags" | "selector"> {
  return {
    tags: ifGiven(tags, (all) => list("tags", all).map((tag) => text("A tag", tag))),
    selector: ifGiven(selector, (given) => text("selector", given)),
  };
}

export function settingFields(options: GroupOptions): SubscriptionFields {
  const { ordered, tags, selector, retries, backoff, expired, maxPending } = options;
  return {
    ordered: ifGiven(ordered, (given) => oneOf("ordered", given, ["none", "key", "partition"])),
    hasFilter: tags !== undefined || selector !== undefined,
    ...filterFields(options),
    retries: ifGiven(retries, (given) => count("retries", given)),
    backoffMs: ifGiven(backoff, (given) => list("backoff", [given].flat()).map(backoffStep)),
    expired: ifGiven(expired, (given) => oneOf("expired", given, ["drop", "dead-letter"])),
    maxPending: ifGiven(maxPending, (given) => count("maxPending", given)),
  };
}

export function startFields(name: string, start: StartAt): SubscriptionFields {
  if (start === "earliest" || start === "latest") return { startEdge: start };
  if (start instanceof Date || (typeof start === "string" && /^\d/.test(start))) {
    return { startTime: timeOf(name, start) };
  }
  if (typeof start === "string" || !Array.isArray(start) || start.length > PARTITIONS_MAX) {
    throw invalid(
      name,
      start,
      'earliest, latest, a Date, a duration like "2h", or a list of places',
    );
  }
  return { startOffsets: start.map(placeFields) };
}

export function placeFields(place: Place): Place {
  return {
    partition: whole("partition", place?.partition, 0, 2 ** 31 - 1),
    offset: count("offset", place.offset),
  };
}

export function span(name: string, duration: Duration, leastMs: number, mostMs: number): number {
  const ms = milliseconds(name, duration);
  if (ms >= leastMs && ms <= mostMs) return ms;
  throw invalid(name, duration, `from ${leastMs} to ${mostMs} ms`);
}

function backoffStep(step: Duration): number {
  return span("backoff", step, 0, YEAR_MS);
}

function list<Item>(name: string, items: readonly Item[]): readonly Item[] {
  const isList: boolean = Array.isArray(items);
  if (isList && items.length >= 1 && items.length <= LIST_LENGTH_MAX) return items;
  throw invalid(name, items, `a list of 1 to ${LIST_LENGTH_MAX}`);
}
