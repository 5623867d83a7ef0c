// Idempotent producers that go on, repeat themselves, skip, and change their epochs.

import * as wire from "@varve/protocol";
import { encodeBatch } from "@varve/protocol/records";
import { expect } from "vitest";
import type { Conversation, Family } from "./conversation.ts";

const PRODUCERS = 8;
const SENDS = 60;
const SEQUENCES = 2 ** 31;

interface Batch {
  readonly epoch: number;
  readonly baseSequence: number;
  readonly count: number;
}

async function converse(talk: Conversation) {
  const { between, oneOf } = talk;
  const topic = await talk.createTopic("t");
  // Kafka fetches its first block of ids when it is asked for one.
  await talk.until(async () => expect((await talk.ask(wire.InitProducerId, {})).errorCode).toBe(0));

  for (let producer = 0; producer < PRODUCERS; producer++) {
    const { producerId: id } = await talk.call(wire.InitProducerId, {});
    const stored: Batch[] = [];
    let [epoch, next] = [0, producer === 0 ? 0 : oneOf(0, 7, SEQUENCES - 5)];
    for (let n = 0; n < SENDS; n++) {
      const following = { epoch, baseSequence: next, count: between(1, 3) };
      const earlier = stored.at(-between(1, 7)) ?? following;
      const odd = oneOf(
        earlier,
        earlier,
        { ...earlier, count: between(1, 3) },
        { ...following, baseSequence: (next + between(1, 3)) % SEQUENCES },
        { ...following, baseSequence: -1 },
        { ...following, epoch: Math.max(0, epoch - 1) },
        { ...following, epoch: epoch + 1, baseSequence: oneOf(0, next) },
      );
      const batch = n === 0 ? following : oneOf(following, odd);
      const records = encodeBatch(
        Array.from({ length: batch.count }, () => ({ value: "v", timestamp: 1000 })),
        { producer: { id, ...batch } },
      );
      const topics = [{ name: topic.name, partitions: [{ partition: 0, records }] }];
      const answer = await talk.call(wire.Produce, { acks: -1, timeoutMs: 30_000, topics });
      const isNew = batch.epoch > epoch || batch.baseSequence === next;
      if (answer.topics[0].partitions[0].errorCode || !isNew) continue;
      stored.push(batch);
      [epoch, next] = [batch.epoch, (batch.baseSequence + batch.count) % SEQUENCES];
    }
  }
  const topics = [{ ...topic, partitions: [{ partition: 0, fetchOffset: 0, maxBytes: 1e6 }] }];
  await talk.call(wire.Fetch, { maxWaitMs: 0, minBytes: 0, maxBytes: 1e6, topics });
}

export default { converse } satisfies Family;
