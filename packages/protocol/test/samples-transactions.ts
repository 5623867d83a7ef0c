import * as wire from "../src/index.ts";

type Fields = Record<string, unknown>;

const name = "湖".repeat(50);
const twice = <T>(element: T) => [element, element];
const byTopic = (partition: unknown) => twice({ name, partitions: twice(partition) });
const producer = { transactionalId: "t", producerId: 2 ** 40, producerEpoch: 3 };
const answered = { throttleTimeMs: 1, errorCode: 2 };
const outcomes = { throttleTimeMs: 1, topics: byTopic({ partition: 1, errorCode: 2 }) };

/** As `SAMPLES`: the calls of Kafka's transactions. */
export const TRANSACTION_SAMPLES: [wire.Api, Fields, Fields][] = [
  [wire.AddPartitionsToTxn, { ...producer, topics: byTopic(1) }, outcomes],
  [wire.AddOffsetsToTxn, { ...producer, group: name }, answered],
  [wire.EndTxn, { ...producer, commit: true }, answered],
  [
    wire.TxnOffsetCommit,
    {
      ...producer,
      group: name,
      generation: 4,
      memberId: "m",
      instanceId: "i",
      topics: byTopic({ partition: 1, offset: 2 ** 41, leaderEpoch: 5, metadata: name }),
    },
    outcomes,
  ],
];
