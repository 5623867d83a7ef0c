import { type Message, type ReadOptions, connect } from "@varve/client";

/** Everything that `read` yields, through a client of its own. */
export async function readAll(address: string, topic: string, options?: ReadOptions) {
  await using client = await connect(address);
  return await collect(client.read(topic, options));
}

export async function collect(batches: AsyncIterable<Message[]>): Promise<Message[]> {
  const messages: Message[] = [];
  for await (const batch of batches) for (const message of batch) messages.push(message);
  return messages;
}

export function texts(messages: readonly Message[]) {
  return messages.map(({ value }) => value?.toString());
}
