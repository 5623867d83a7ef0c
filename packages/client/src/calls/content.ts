import type { Message } from "../types.ts";

type Content = Pick<Message, "topic" | "key" | "value" | "headers">;

interface WireContent extends Omit<Content, "headers"> {
  readonly headers: readonly { readonly key: Buffer; readonly value: Buffer | null }[];
}

/** What a message holds, from a private call's reply. */
export function contentOf({ topic, key, value, headers }: WireContent): Content {
  const named = headers.map((header) => ({ key: header.key.toString(), value: header.value }));
  return { topic, key, value, headers: named };
}
