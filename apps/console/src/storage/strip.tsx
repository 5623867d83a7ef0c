import type { Pointers } from "@varve/server/api";
import type { ReactNode } from "react";
import { formatBytes, formatShare } from "../ui/format.ts";
import { urlOf } from "../ui/links.tsx";
import { visible } from "../ui/text.tsx";
import { GroupLanes, type Mark } from "./group-lanes.tsx";
import { POINTERS } from "./pointers.ts";
import { SegmentName } from "./segment-name.tsx";
import { STATE_LABELS, type Slot, liveShare, percent, shareBefore } from "./slots.ts";

/** Within a cell the scale is linear. The active one is wider, because the pointers move in it. */
const WIDTHS: Record<Slot["state"], number> = { sealed: 1, active: 2.4, spare: 1.5, gap: 0.8 };

interface Props {
  /** Those in view. */
  readonly slots: readonly Slot[];
  readonly pointers: Pointers;
  readonly marks: readonly Mark[];
}

/** The files side by side, and under them a lane for each pointer, so that none hides another. */
export function Strip({ slots, pointers, marks }: Props): ReactNode {
  const totalWidth = slots.reduce((sum, slot) => sum + WIDTHS[slot.state], 0);
  const shareOf = (position: number): number =>
    slots.reduce((sum, slot) => sum + WIDTHS[slot.state] * shareBefore(slot, position), 0) /
    totalWidth;
  const start = slots[0]?.start ?? 0;
  const end = slots.at(-1)?.end ?? 0;

  return (
    <div className="strip">
      <ol aria-label="Segment files">
        {slots.map((slot) => (
          <li
            key={slot.start}
            data-state={slot.state}
            style={{ width: percent(WIDTHS[slot.state] / totalWidth) }}
          >
            <Cell slot={slot} written={pointers.written} />
          </li>
        ))}
      </ol>
      <div className="pins" aria-hidden>
        {marks
          .filter(({ position }) => position >= start && position <= end)
          .map((mark) => (
            <div
              key={urlOf.group(mark)}
              className="pin"
              title={`${visible(mark.group)}, of ${mark.topic}`}
              style={{ left: percent(shareOf(mark.position)) }}
            />
          ))}
      </div>
      {/* Made anew when the cells shift, so that the pointers do not seem to slide backwards. */}
      <div key={`${start}-${end}`} className="lanes" aria-hidden>
        {POINTERS.map(({ key, label }) => {
          const position = pointers[key];
          const share = shareOf(position);
          return (
            <div
              key={key}
              className="lane"
              data-pointer={key}
              data-in-view={position >= start && position <= end}
              style={{ width: percent(share) }}
            >
              <span className="flag" data-side={share > 0.5 ? "left" : "right"}>
                {position < start && "‹ "}
                {label}
                {position > end && " ›"}
              </span>
            </div>
          );
        })}
      </div>
      <GroupLanes
        marks={marks}
        start={start}
        end={end}
        written={pointers.written}
        shareOf={shareOf}
      />
    </div>
  );
}

function Cell({ slot, written }: { readonly slot: Slot; readonly written: number }): ReactNode {
  const size = formatBytes(slot.end - slot.start);
  const filled = shareBefore(slot, written);
  const live = liveShare(slot, written);
  return (
    <>
      <div className="cell-label">
        {slot.state === "gap" ? <span>{size}</span> : <SegmentName name={slot.name} />}
        <span>
          {slot.state === "sealed" && live !== undefined
            ? `${formatShare(live)} live`
            : STATE_LABELS[slot.state]}
          {slot.state === "active" && `, ${Math.floor(filled * 100)}% of ${size}`}
        </span>
      </div>
      <div className="cell">
        {slot.state !== "gap" && (
          <div className="sediment" style={{ width: percent(filled) }}>
            {live !== undefined && <div className="dead" style={{ height: percent(1 - live) }} />}
          </div>
        )}
      </div>
    </>
  );
}
