import { setImmediate as nextTurn } from "node:timers/promises";
import type { BrokerStats } from "@varve/broker";
import type { Segment, StoragePage } from "../schemas/storage.ts";
import { EFFORT_PER_TURN, type TopicNames, effortOf, segmentOf, useOf } from "./segment-view.ts";

/** Up to `limit` segments, from the one that holds `from`. A long page lets other work through. */
export async function pageOf(
  { engine }: BrokerStats,
  names: TopicNames,
  from: number,
  limit: number,
): Promise<Pick<StoragePage, "segments" | "next">> {
  if (engine.kind !== "file") return { segments: [], next: null };
  const rest = engine.log.segments.filter((segment) => segment.end > from);
  const segments: Segment[] = [];
  let effort = 0;
  for (const file of rest.slice(0, limit)) {
    if (effort >= EFFORT_PER_TURN) effort = await nextTurn(0);
    const use = useOf(engine, names, file.start);
    effort += effortOf(use);
    segments.push(segmentOf(file, use));
  }
  return { segments, next: rest[limit]?.start ?? null };
}
