import type { Segment } from "@varve/server/api";

/** Positions that no file holds, however many files once did. */
export interface Gap {
  readonly state: "gap";
  readonly start: number;
  readonly end: number;
}

/** One cell of the strip, and one row of the table. */
export type Slot = Segment | Gap;

export const STATE_LABELS: Record<Slot["state"], string> = {
  sealed: "Sealed",
  active: "Active",
  spare: "Pre-allocated",
  gap: "Gap",
};

/** Covers every position from 0 to the end of the last segment. */
export function slotsOf(segments: readonly Segment[]): Slot[] {
  const slots: Slot[] = [];
  let covered = 0;
  for (const segment of segments) {
    if (segment.start > covered) slots.push({ state: "gap", start: covered, end: segment.start });
    slots.push(segment);
    covered = segment.end;
  }
  return slots;
}

/** The index of the slot that holds `position`, or of the last one if none does. */
export function indexAt(slots: readonly Slot[], position: number): number {
  let [low, high] = [0, slots.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((slots[middle]?.start ?? 0) <= position) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** How much of a slot lies before `position`, from 0 to 1. */
export function shareBefore(slot: Slot, position: number): number {
  return Math.min(1, Math.max(0, (position - slot.start) / (slot.end - slot.start)));
}

/** How much of what has been written to a file is still live, from 0 to 1, if there is any to judge. */
export function liveShare(slot: Slot, written: number): number | undefined {
  if (slot.state === "gap" || slot.use === null) return undefined;
  const filled = Math.min(slot.end, written) - slot.start;
  return filled > 0 ? Math.min(1, slot.use.liveBytes / filled) : undefined;
}

export function percent(share: number): string {
  return `${(share * 100).toFixed(3)}%`;
}
