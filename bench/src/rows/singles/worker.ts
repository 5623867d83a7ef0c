// Senders through the SDK. Each has a client of its own: a shared one would batch their messages.

import { type Client, connect } from "@varve/client";
import { secondsSince } from "../../harness/units.ts";
import { serve } from "../../harness/worker.ts";
import { Receipts } from "../../load/receipts.ts";
import type { Topic } from "../../load/topic.ts";

let round: { topic: Topic; clients: Client[]; messages: number; receipts: Receipts };

const methods = {
  async prepare(topic: Topic, senders: number, messages: number): Promise<void> {
    const connecting = Array.from({ length: senders }, () => connect(`127.0.0.1:${topic.port}`));
    round = {
      topic,
      clients: await Promise.all(connecting),
      messages,
      receipts: new Receipts(messages),
    };
  },

  async send(): Promise<number> {
    const { topic, clients, messages, receipts } = round;
    const start = performance.now();
    await Promise.all(
      clients.map(async (client, sender) => {
        const options = { partition: sender % topic.partitions };
        for (let number = sender; number < messages; number += clients.length)
          await client.send(topic.name, receipts.payload(number), options);
      }),
    );
    return secondsSince(start);
  },

  async check(): Promise<number> {
    const { topic, clients, receipts } = round;
    for await (const batch of clients[0]?.read(topic.name) ?? [])
      for (const { value } of batch) receipts.note(value);
    await Promise.all(clients.map((client) => client.close()));
    return receipts.count;
  },
};

export type SdkMethods = typeof methods;
serve(methods);
