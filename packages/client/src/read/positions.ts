import { ListOffsets, OffsetQuery } from "@varve/protocol";
import { type Address, formatAddress, invalid, milliseconds, whole } from "../arguments.ts";
import { ClientError } from "../errors.ts";
import type { Route } from "../network/cluster.ts";
import type { Pool } from "../network/pool.ts";
import { leaderless, refusal, unanswered, unknownPartition } from "../network/refusals.ts";
import type { ReadOptions } from "../types.ts";

/** `ReadOptions`, checked. */
export interface Plan {
  readonly topic: string;
  readonly partition: number | undefined;
  readonly from: number | "earliest" | "latest" | Date;
  readonly follow: boolean;
}

/** How far the reading of one partition has come. */
export interface Position {
  readonly partition: number;
  /** The next to fetch. */
  offset: number;
  /** Infinity when following. */
  readonly end: number;
}

export function planFrom(topic: string, options: ReadOptions): Plan {
  const { partition, since, from = "earliest", follow = from === "latest" } = options;
  if (partition !== undefined) whole("partition", partition, 0, 2 ** 31 - 1);
  if (from !== "earliest" && from !== "latest" && !(Number.isSafeInteger(from) && from >= 0)) {
    throw invalid("from", from, '"earliest", "latest" or an offset');
  }
  if (since === undefined) return { topic, partition, from, follow };

  if (options.from !== undefined) throw invalid("from", from, "either from or since, not both");
  // A number could be a time or a duration, and the wrong guess would read the wrong messages.
  if (typeof since === "string") {
    const ago = new Date(Math.max(Date.now() - milliseconds("since", since), 0));
    return { topic, partition, from: ago, follow };
  }
  if (since instanceof Date && since.getTime() >= 0)
    return { topic, partition, from: since, follow };
  throw invalid("since", since, 'a Date from 1970 on, or a duration like "2h"');
}

/** Where each partition that is to be read starts and ends. */
export async function startingPositions(plan: Plan, route: Route, pool: Pool): Promise<Position[]> {
  const { topic, from, follow } = plan;
  const partitions = partitionsOf(plan, route.leaders.length);
  const lookUp = (time: number): Promise<(partition: number) => number> =>
    listOffsets(pool, topic, groupByLeader(route, partitions), time);

  // The end comes first, so that a message stored between the two questions is not passed over.
  const endOf = await lookUp(OffsetQuery.LATEST);
  const time = from instanceof Date ? from.getTime() : OffsetQuery.EARLIEST;
  const startOf = from === "latest" ? endOf : await lookUp(time);

  return partitions.map((partition) => {
    const [start, end] = [startOf(partition), endOf(partition)];
    if (typeof from === "number" && (from < start || from > end)) {
      const message = `Partition ${partition} of ${topic} has no offset ${from}; give one from ${start} to ${end}.`;
      throw new ClientError("CLIENT_OFFSET_OUT_OF_RANGE", message);
    }
    const offset = typeof from === "number" ? from : start < 0 ? end : start;
    return { partition, offset, end: follow ? Infinity : end };
  });
}

export interface Group {
  readonly leader: Address | undefined;
  readonly partitions: number[];
}

/** Keyed by the leader's address, with the leaderless under "". */
export function groupByLeader(route: Route, partitions: readonly number[]): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const partition of partitions) {
    const leader = route.leaders[partition];
    const key = leader ? formatAddress(leader) : "";
    const group = groups.get(key) ?? { leader, partitions: [] };
    group.partitions.push(partition);
    groups.set(key, group);
  }
  return groups;
}

function partitionsOf({ topic, partition, from }: Plan, count: number): number[] {
  if (partition !== undefined && partition >= count)
    throw unknownPartition(topic, partition, count);
  if (partition !== undefined) return [partition];
  if (typeof from === "number" && count > 1) {
    const message = `Each of the ${count} partitions of ${topic} has its own offset ${from}; name the partition.`;
    throw new ClientError("CLIENT_INVALID_ARGUMENT", message);
  }
  return Array.from({ length: count }, (_, index) => index);
}

async function listOffsets(
  pool: Pool,
  topic: string,
  groups: Map<string, Group>,
  timestamp: number,
): Promise<(partition: number) => number> {
  const offsets = new Map<number, number>();
  const asking = [...groups.values()].map(async ({ leader, partitions }) => {
    if (leader === undefined) throw leaderless(topic);
    const topics = [
      { name: topic, partitions: partitions.map((partition) => ({ partition, timestamp })) },
    ];
    const reply = await (await pool.open(leader)).call(ListOffsets, { topics });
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
