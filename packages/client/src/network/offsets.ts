import { ListOffsets } from "@varve/protocol";
import { type Route, groupByLeader } from "./cluster.ts";
import type { Pool } from "./pool.ts";
import { leaderless, refusal, unanswered } from "./refusals.ts";

/** It ends a partition where its oldest open Kafka transaction begins. */
export const READ_COMMITTED = 1;

/** Asks each partition's leader for its offset at `timestamp`, which may be an `OffsetQuery`. */
export async function listOffsets(
  pool: Pool,
  route: Route,
  wanted: readonly number[],
  timestamp: number,
  isolationLevel = 0,
): Promise<(partition: number) => number> {
  const { topic } = route;
  const offsets = new Map<number, number>();
  const asking = [...groupByLeader(route, wanted).values()].map(async ({ leader, partitions }) => {
    if (leader === undefined) throw leaderless(topic);
    const topics = [
      { name: topic, partitions: partitions.map((partition) => ({ partition, timestamp })) },
    ];
    const reply = await (await pool.open(leader)).call(ListOffsets, { topics, isolationLevel });
    for (const { partition, errorCode, offset } of reply.topics[0]?.partitions ?? []) {
      if (errorCode !== 0) throw refusal(errorCode, `Partition ${partition} of ${topic}`);
      offsets.set(partition, offset);
    }
  });
  await Promise.all(asking);
  return (partition) => {
    const offset = offsets.get(partition);
    if (offset === undefined) throw unanswered(`partition ${partition} of ${topic}`);
    return offset;
  };
}
