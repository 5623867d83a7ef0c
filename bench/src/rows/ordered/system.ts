import type { ScanCheck, Text } from "./entries.ts";

/** A sorted map on disk, driven through the fastest calls that it has. */
export interface OrderedMap {
  /**
   * Puts the entries numbered `from` up to `to`, and resolves once they are synced. It is called
   * again while one earlier call is still waiting.
   */
  commit(from: number, to: number): Promise<unknown>;
  /** The result may be overwritten by the next call. */
  get(key: Buffer): Text | undefined | Promise<Text | undefined>;
  /** Shows `check` up to `limit` entries in order, each a copy of its own. */
  scan(from: Buffer, limit: number, check: ScanCheck): void | Promise<void>;
  close(): Promise<void>;
}

export interface System {
  /** Versions, settings and calls, for the report. */
  readonly setup: string;
  /** Installs it, if it is a peer. */
  fetch?(): Promise<unknown>;
  open(directory: string, cacheBytes: number): Promise<OrderedMap>;
}

/** The most entries that a scan asks for at once. */
export const PAGE_ENTRIES = 1000;

export function describeOptions(options: object): string {
  return `\`${Object.entries(options)
    .map(([name, value]) => `${name}: ${value}`)
    .join(", ")}\``;
}
