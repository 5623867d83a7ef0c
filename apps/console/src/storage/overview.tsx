import { type ReactNode, memo } from "react";
import { formatCount } from "../ui/format.ts";
import type { Mark } from "./group-lanes.tsx";
import { type Slot, indexAt, percent, shareBefore } from "./slots.ts";

const MAX_BANDS = 240;
/** A band that stands for several slots shows the first of these that it holds. */
const PRECEDENCE = ["active", "spare", "gap", "sealed"] as const;

interface Props {
  readonly slots: readonly Slot[];
  /** The strip shows `cells` slots, from this index on. */
  readonly first: number;
  readonly cells: number;
  readonly marks: readonly Mark[];
  /** Takes the index of the newest slot to show. */
  readonly onMove: (index: number) => void;
}

/** The whole log. An unseen slider lies over it, which brings dragging, touch and the keyboard. */
export function Overview({ slots, first, cells, marks, onMove }: Props): ReactNode {
  const last = first + cells - 1;
  const width = `max(6px, ${percent(cells / slots.length)})`;
  const travelled = first / (slots.length - cells);
  const left = `calc((100% - ${width}) * ${travelled})`;
  const right = `calc(${left} + ${width})`;
  return (
    <div className="overview">
      <Bands slots={slots} />
      {marks.map(({ position }, index) => (
        <div key={index} className="pin" style={{ left: percent(shareOfLog(slots, position)) }} />
      ))}
      <div className="lens" style={{ left, width }} />
      <div
        className="beam"
        style={{ clipPath: `polygon(${left} 0, ${right} 0, 100% 100%, 0 100%)` }}
      />
      <input
        type="range"
        aria-label="Part of the log in view"
        aria-valuetext={`Positions ${formatCount(slots[first]?.start ?? 0)} to ${formatCount(slots[last]?.end ?? 0)}`}
        min={cells - 1}
        max={slots.length - 1}
        value={last}
        onChange={(event) => onMove(event.target.valueAsNumber)}
      />
    </div>
  );
}

function shareOfLog(slots: readonly Slot[], position: number): number {
  const index = indexAt(slots, position);
  const slot = slots[index];
  return slot ? (index + shareBefore(slot, position)) / slots.length : 0;
}

const Bands = memo(function Bands({ slots }: Pick<Props, "slots">): ReactNode {
  const count = Math.min(slots.length, MAX_BANDS);
  const edge = (band: number): number => Math.floor((band * slots.length) / count);
  return (
    <div className="bands">
      {Array.from({ length: count }, (_, band) => {
        const held = slots.slice(edge(band), edge(band + 1));
        const state = PRECEDENCE.find((each) => held.some((slot) => slot.state === each));
        return <span key={band} data-state={state} />;
      })}
    </div>
  );
});
