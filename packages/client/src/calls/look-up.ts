// Finding single messages: by key and by id.

import { Find, GetMessage, type RequestInput, type ResponseOf } from "@varve/protocol";
import { checkNames, checkTopicName, invalid, pageOf, timeOf, whole } from "../arguments.ts";
import { accepted } from "../network/refusals.ts";
import type { FindOptions, Found, FoundMessage, Receipt } from "../types.ts";
import type { Caller } from "./caller.ts";
import { contentOf } from "./content.ts";

/** No stored key is longer, and a broker hangs up on a request much longer. */
const KEY_BYTES_MAX = 15 * 1024 * 1024;
const ID = /^(\d{1,10})-(\d{1,9})-(\d{1,15})$/;

export async function find(
  caller: Caller,
  key: string | Uint8Array,
  options: FindOptions,
): Promise<Found> {
  checkNames(options, ["topic", "since", "until", "limit", "cursor"]);
  const { topic, since, until, ...paging } = options;
  const isKey = typeof key === "string" || key instanceof Uint8Array;
  if (!isKey || Buffer.byteLength(key) > KEY_BYTES_MAX) {
    throw invalid("The key", key, "a string or bytes, of at most 15 MiB");
  }
  if (topic !== undefined) checkTopicName(topic);
  const request = {
    key: Buffer.from(key),
    topic: topic ?? null,
    since: since === undefined ? -Infinity : timeOf("since", since),
    until: until === undefined ? Infinity : timeOf("until", until),
    ...pageOf(paging),
  };
  if (request.since > request.until) {
    throw invalid("until", until, "a time that is not before since");
  }
  const page = await caller.ask(async () =>
    accepted(await (await caller.controller()).call(Find, request), "The query"),
  );
  return { messages: page.messages.map(messageFrom), cursor: page.cursor ?? undefined };
}

export async function messageById(
  caller: Caller,
  id: string | Receipt,
): Promise<FoundMessage | undefined> {
  const request = placeOf(id);
  const { messages } = await caller.ask(async () =>
    accepted(await (await caller.controller()).call(GetMessage, request), "The query"),
  );
  return messages.map(messageFrom)[0];
}

function placeOf(id: string | Receipt): RequestInput<typeof GetMessage> {
  if (typeof id === "object" && id !== null) {
    checkTopicName(id.topic);
    return {
      topic: id.topic,
      partition: whole("partition", id.partition, 0, 2 ** 31 - 1),
      offset: whole("offset", id.offset, 0, Number.MAX_SAFE_INTEGER),
    };
  }
  const [, topicId, partition, offset] = ID.exec(id) ?? [];
  if (offset === undefined) throw invalid("The id", id, "one that find returned, like 3-0-1042");
  return { topicId: Number(topicId), partition: Number(partition), offset: Number(offset) };
}

function messageFrom(message: ResponseOf<typeof Find>["messages"][number]): FoundMessage {
  const { topicId, partition, offset, timestamp } = message;
  const { topic, key, value, headers } = contentOf(message);
  const id = `${topicId}-${partition}-${offset}`;
  return { id, topic, partition, offset, timestamp, key, value, headers };
}
