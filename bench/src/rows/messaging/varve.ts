import { connect, type Consumer } from "@varve/client";
import type { Sdk } from "./sdk.ts";

const GROUP = "workers";

export async function openVarve(port: number, topic: string): Promise<Sdk> {
  const varve = await connect(`127.0.0.1:${port}`);
  let consumer: Consumer | undefined;
  return {
    send: (messages) =>
      Promise.all(messages.map(({ text, at, key }) => varve.send(topic, text, { at, key }))),
    async consume(concurrency, handle) {
      consumer = varve.consume(topic, { group: GROUP, concurrency }, ({ value }) =>
        handle(value?.toString("latin1") ?? ""),
      );
      await consumer.ready();
    },
    stop: () => consumer?.close() ?? Promise.resolve(),
    remaining: async () => ({
      messages: (await varve.groups.describe(topic, GROUP)).lag,
      timers: (await varve.timers.list({ topic, limit: 1 })).total,
    }),
  };
}
