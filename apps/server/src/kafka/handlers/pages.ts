// What the replies that hold decoded messages have in common.

import type { Session } from "./handler.ts";

type Header<Key> = { readonly key: Key; readonly value: Buffer | null };

export function wireHeaders(headers: readonly Header<string>[]): Header<Buffer>[] {
  return headers.map(({ key, value }) => ({ key: Buffer.from(key), value }));
}

/** A page can be megabytes, and stalled readers may hold all the room for responses. */
export function pageLimit(asked: number, { limits, replyTotals }: Session): number {
  const crowded = limits.totalReplyBytes - replyTotals.unwrittenBytes < limits.fetchBytes;
  return crowded ? Math.min(asked, 1) : asked;
}
