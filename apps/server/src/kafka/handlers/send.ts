import type { OutgoingMessage } from "@varve/broker";
import { type RequestOf, SendMessages } from "@varve/protocol";
import { answerOrFailure } from "./errors.ts";
import type { Handler } from "./handler.ts";

type WireMessage = RequestOf<typeof SendMessages>["messages"][number];

export const sendMessages: Handler<typeof SendMessages> = {
  api: SendMessages,
  overlaps: true,

  handle: ({ topic, token, messages }, { broker }) =>
    answerOrFailure(async () => {
      const outgoing = messages.map((message) => ({
        ...outgoingFrom(message),
        dedupeId: message.dedupeId ?? undefined,
        dedupeWindowMs: message.dedupeWindowMs === -1 ? undefined : message.dedupeWindowMs,
      }));
      const sent = await broker.send(topic, outgoing, { token: token ?? undefined });
      const receipts = sent.map(({ topicId, partition, offset, duplicate = false }) => ({
        topic: broker.topics.getById(topicId)?.name ?? topic,
        partition,
        offset,
        duplicate,
      }));
      return { receipts };
    }),
};

export function outgoingFrom(
  message: Omit<WireMessage, "dedupeId" | "dedupeWindowMs">,
): OutgoingMessage {
  const { key, value, timestamp, partition } = message;
  const headers = message.headers.map((each) => ({ key: each.key.toString(), value: each.value }));
  return { key, value, headers, timestamp, partition: partition === -1 ? undefined : partition };
}
