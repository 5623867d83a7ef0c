// The broker's keys in an engine's state, and reading and deleting runs of them.

import type { Engine, StateEntry } from "./engine/engine.ts";
import { inCommits } from "./engine/limits.ts";

const PAGE_ENTRIES = 1000;
const PIECE_BYTES = 16 * 1024;

/** Each key's first byte. The numbers that follow it are 32 bits, big-endian, so that they sort. */
export const KIND = {
  /** The id that the next topic takes. */
  nextTopicId: 1,
  /** + topic id */
  topic: 2,
  /** + topic id, partition, group name */
  groupOffset: 3,
  /** + topic id, partition */
  compaction: 4,
  timersPaused: 5,
} as const;

export function stateKey(kind: number, ...numbers: number[]): Buffer {
  const key = Buffer.alloc(1 + 4 * numbers.length, kind);
  numbers.forEach((number, at) => key.writeUInt32BE(number, 1 + 4 * at));
  return key;
}

export function numberIn(key: Buffer, index: number): number {
  return key.readUInt32BE(1 + 4 * index);
}

/** For people: `groupOffset/3/0/billing`. */
export function describeKey(key: Buffer): string {
  const name = Object.entries(KIND).find(([, kind]) => kind === key[0])?.[0];
  if (name === undefined) return `0x${key.toString("hex")}`;
  const count = Math.min(2, (key.length - 1) >> 2);
  const numbers = Array.from({ length: count }, (_, index) => numberIn(key, index));
  const rest = key.toString("utf8", 1 + 4 * count);
  return [name, ...numbers, ...(rest === "" ? [] : [rest])].join("/");
}

export function encodeValue(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** For what `encodeValue` wrote, which the log's checksums vouch for. */
export function decodeValue(bytes: Buffer): unknown {
  return JSON.parse(bytes.toString());
}

/** The durable entries of one kind, or of one topic in it, a page at a time. */
export async function* statePages(
  engine: Engine,
  kind: number,
  topicId?: number,
): AsyncGenerator<StateEntry[], void> {
  const to = topicId === undefined ? stateKey(kind + 1) : stateKey(kind, topicId + 1);
  for (let from = topicId === undefined ? stateKey(kind) : stateKey(kind, topicId); ;) {
    const page = await engine.scan({ from, to, limit: PAGE_ENTRIES });
    const last = page.at(-1);
    if (!last) return;
    from = Buffer.concat([last.key, Buffer.of(0)]);
    yield page;
  }
}

/** In several commits if need be, which work on a full disk too. */
export async function deleteState(engine: Engine, entries: readonly StateEntry[]): Promise<void> {
  const deletes = entries.map(({ key }) => ({ key, value: undefined }));
  for (const state of inCommits(deletes, ({ key }) => key.length, PIECE_BYTES)) {
    await engine.commit({ state, reserve: "freeing" });
  }
}
