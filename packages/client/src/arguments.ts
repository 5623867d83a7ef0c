import { inspect } from "node:util";
import { ClientError } from "./errors.ts";
import type { Paging } from "./groups/types.ts";
import type { Duration, Moment } from "./types.ts";

const MS_IN: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };
const PAGE_MAX = 1000;
const CURSOR_LENGTH_MAX = 2000;

export interface Address {
  readonly host: string;
  readonly port: number;
}

export function invalid(name: string, value: unknown, expected: string): ClientError {
  const given = inspect(value, {
    breakLength: Infinity,
    depth: 0,
    maxStringLength: 60,
    maxArrayLength: 8,
  });
  return new ClientError("CLIENT_INVALID_ARGUMENT", `${name} is ${given}; give ${expected}.`);
}

/** A misspelt option would be passed over in silence: a delay left out, a schema never checked. */
export function checkNames(options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) {
    // Not shown, since it may be a password.
    const message = `The options are not an object; give one with any of ${known.join(", ")}.`;
    throw new ClientError("CLIENT_INVALID_ARGUMENT", message);
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const message = `There is no option ${JSON.stringify(unknown)} here; use ${known.join(", ")}.`;
  throw new ClientError("CLIENT_INVALID_ARGUMENT", message);
}

/** The names of a type's options. The compiler sees to it that none is left out. */
export function namesOf<Options>(names: Record<keyof Options, true>): readonly string[] {
  return Object.keys(names);
}

export function whole(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw invalid(name, value, `a whole number from ${least} to ${most}`);
}

/** A name or an id of the caller's choosing. */
export function label(name: string, value: string | undefined): string {
  const isLabel = typeof value === "string" && value !== "" && Buffer.byteLength(value) <= 255;
  // Half a character would be stored as U+FFFD, and so two names could become one.
  if (isLabel && !/\p{Surrogate}/u.test(value)) return value;
  throw invalid(name, value, "text of 1 to 255 bytes");
}

/** A page's bounds, as a private call takes them. */
export function pageOf({ limit = 100, cursor }: Paging): { limit: number; cursor: string | null } {
  if (cursor !== undefined && (typeof cursor !== "string" || cursor.length > CURSOR_LENGTH_MAX)) {
    throw invalid("cursor", cursor, "the one of the page before");
  }
  return { limit: whole("limit", limit, 1, PAGE_MAX), cursor: cursor ?? null };
}

export function milliseconds(name: string, duration: Duration): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(String(duration)) ?? [];
  const ms = typeof duration === "number" ? duration : Number(amount) * (MS_IN[unit] ?? Number.NaN);
  if (Number.isFinite(ms) && ms >= 0) return Math.round(ms);
  throw invalid(name, duration, "a duration with a unit, like 500ms, 30s, 5m, 2h or 7d");
}

/** Milliseconds since 1970. A number is refused: it could be a time or a duration. */
export function timeOf(name: string, moment: Moment): number {
  if (typeof moment === "string") return Math.max(Date.now() - milliseconds(name, moment), 0);
  if (moment instanceof Date && moment.getTime() >= 0) return moment.getTime();
  throw invalid(name, moment, 'a Date from 1970 on, or a duration like "2h"');
}

/** The broker's rule, checked here too so that a name too long to encode fails like any other. */
export function checkTopicName(name: string): void {
  if (typeof name !== "string") throw invalid("The topic", name, "its name");
  if (/^(?!\.\.?$)[\w.-]{1,249}$/.test(name)) return;
  throw new ClientError(
    "CLIENT_INVALID_TOPIC",
    `${JSON.stringify(name.slice(0, 260))} is not a legal topic name; ` +
      'use 1 to 249 of a-z, A-Z, 0-9, ".", "_" and "-", other than "." and "..".',
  );
}

export function parseAddress(text: string): Address {
  const [, ipv6, name, digits = "9092"] =
    /^(?:\[([\w:.%]+)\]|([\w.-]+))(?::(\d+))?$/.exec(text) ?? [];
  const host = ipv6 ?? name;
  const port = Number(digits);
  // A lone number is a port without its host, which the resolver would take for an IP address.
  if (host !== undefined && !/^\d+$/.test(host) && port >= 1 && port <= 65535)
    return { host, port };
  throw invalid("The address", text, "HOST:PORT, like 127.0.0.1:9092 or [::1]:9092");
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}
