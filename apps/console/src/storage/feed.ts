import type { Segment, Storage, StorageEvent } from "@varve/server/api";
import { api } from "../api/client.ts";
import type { Feed } from "../api/live.ts";
import { type Slot, slotsOf } from "./slots.ts";

/** The write rate is the mean over about this many events. */
const TRAIL_LENGTH = 12;

type ReadyEvent = Extract<StorageEvent, { status: "ready" }>;

export interface ReadyView {
  readonly status: "ready";
  readonly storage: Storage;
  /** The same array for as long as no segment changes. */
  readonly slots: readonly Slot[];
  /** Where the written pointer recently was, oldest first. */
  readonly trail: readonly { readonly time: number; readonly written: number }[];
}

export type StorageView = ReadyView | Exclude<StorageEvent, ReadyEvent>;

export const storageFeed: Feed<StorageEvent, StorageView> = {
  open: (signal) => api.storage.events.$get({}, { init: { signal } }),
  fold(previous, event) {
    if (event.status !== "ready") return event;
    const { slots, trail } = previous?.status === "ready" ? previous : { slots: [], trail: [] };
    const { time, engine } = event.storage;
    return {
      status: "ready",
      storage: event.storage,
      slots: applied(slots, event),
      trail:
        engine.kind === "file"
          ? [...trail, { time, written: engine.pointers.written }].slice(-TRAIL_LENGTH)
          : [],
    };
  },
};

/** Undefined until two events have arrived. */
export function bytesPerSecond({ trail }: ReadyView): number | undefined {
  const [first, last] = [trail[0], trail.at(-1)];
  if (!first || !last || last.time <= first.time) return undefined;
  return (Math.max(0, last.written - first.written) * 1000) / (last.time - first.time);
}

function applied(slots: readonly Slot[], { changed, removed }: ReadyEvent): readonly Slot[] {
  if (changed.length === 0 && removed.length === 0) return slots;
  const outdated = new Set([...removed, ...changed.map((segment) => segment.start)]);
  const kept = slots.filter(
    (slot): slot is Segment => slot.state !== "gap" && !outdated.has(slot.start),
  );
  return slotsOf([...kept, ...changed].sort((a, b) => a.start - b.start));
}
