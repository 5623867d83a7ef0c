// What a sender asks of Varve travels in headers, so that any Kafka client can ask for it.

import { type HeaderInput, listHeaders, type RecordInput } from "./builder.ts";

/** Produce to its partition 0 to schedule a message. */
export const DELAY_TOPIC = "__varve_delay";

/** Begins the name of a topic that lasts only as long as its maker's connection. */
export const TEMPORARY_PREFIX = "__varve_temp_";

export function isTemporaryTopic(name: unknown): boolean {
  return typeof name === "string" && name.startsWith(TEMPORARY_PREFIX);
}

/** Numbers are written in decimal. Times are milliseconds, and moments count from 1970. */
export const HEADER = {
  tag: "varve-tag",
  priority: "varve-priority",
  expiresAt: "varve-expires-at",
  ttlMs: "varve-ttl",

  // These say where and when to deliver, and are taken off before delivery.
  topic: "varve-topic",
  partition: "varve-partition",
  deliverAt: "varve-deliver-at",
  delayMs: "varve-delay",
  delayLevel: "varve-delay-level",
  timerId: "varve-timer-id",
  everyMs: "varve-every",
  cron: "varve-cron",
  timeZone: "varve-time-zone",
  times: "varve-times",
} as const;

/** What subscriptions mind. */
export interface Labels {
  /** For subscriptions that filter by tags. */
  readonly tag?: string | undefined;
  /** 0 to 9, and 9 goes first, on a topic with `priority.enabled`. Default 4. */
  readonly priority?: number | undefined;
  /** From this moment on, no subscription delivers it. */
  readonly expiresAt?: number | undefined;
  /** The same, counted from its timestamp. A delayed message is stamped when it fires. */
  readonly ttlMs?: number | undefined;
}

/** When a message is to appear in its topic. Give at most one of the first three. */
export interface Schedule {
  readonly deliverAt?: number | undefined;
  readonly delayMs?: number | undefined;
  /** From 1: a place in the broker's list of delays. */
  readonly delayLevel?: number | undefined;
  /** The sender's name for the timer, within the topic. It replaces a pending one of that name. */
  readonly timerId?: string | undefined;
  /** Repeat at this interval. The first run is after one, unless a delay or a time is given. */
  readonly everyMs?: number | undefined;
  /** Repeat by a pattern of five fields, or six with seconds first. */
  readonly cron?: string | undefined;
  /** For `cron`: an IANA name. Default UTC. */
  readonly timeZone?: string | undefined;
  /** The runs in all. Without it a repeating message needs a `timerId`, by which to stop it. */
  readonly times?: number | undefined;
}

export interface Instructions extends Labels, Schedule {
  readonly topic?: string | undefined;
  readonly partition?: number | undefined;
}

const FIELDS = Object.keys(HEADER) as (keyof typeof HEADER)[];

/** A message's own headers, and then one for each instruction that is given. */
export function withInstructions(
  headers: RecordInput["headers"],
  instructions: Instructions,
): HeaderInput[] {
  const all = [...listHeaders(headers)];
  for (const field of FIELDS) {
    const value = instructions[field];
    if (value !== undefined) all.push({ key: HEADER[field], value: String(value) });
  }
  return all;
}
