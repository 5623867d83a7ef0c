import { invalidHeader, StompError } from "../errors.ts";

/** The newest first. */
export const VERSIONS = ["1.2", "1.1", "1.0"] as const;
export type Version = (typeof VERSIONS)[number];

export const COMMANDS = [
  "CONNECT",
  "STOMP",
  "SEND",
  "SUBSCRIBE",
  "UNSUBSCRIBE",
  "ACK",
  "NACK",
  "BEGIN",
  "COMMIT",
  "ABORT",
  "DISCONNECT",
] as const;

/** One of a client's. */
export interface Frame {
  readonly command: (typeof COMMANDS)[number];
  /** Where a header repeats, the first counts. */
  readonly headers: ReadonlyMap<string, string>;
  readonly body: Buffer;
  /** Roughly the memory that it takes: its size on the wire, and more for each header. */
  readonly bytes: number;
}

export function required({ command, headers }: Frame, name: string): string {
  const value = headers.get(name);
  if (value !== undefined) return value;
  throw new StompError("STOMP_INVALID_HEADER", `${command} has no ${name} header; give one.`);
}

export function wholeNumber({ headers }: Frame, name: string, least = 0): number | undefined {
  const text = headers.get(name);
  if (text === undefined) return undefined;
  // Java's Long.MAX_VALUE is the usual way to say "never".
  if (/^-?\d{1,19}$/.test(text.trim()) && Number(text) >= least)
    return Math.min(Number(text), Number.MAX_SAFE_INTEGER);
  throw invalidHeader(name, text, `a whole number, ${least} or more`);
}
