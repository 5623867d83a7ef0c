import type { ReactNode } from "react";
import { formatAge, formatBytes, formatCount } from "../ui/format.ts";
import { Button, Panel } from "../ui/parts.tsx";
import { SegmentName } from "./segment-name.tsx";
import { STATE_LABELS, type Slot } from "./slots.ts";
import type { Cursor } from "./use-cursor.ts";

const ROWS = 12;

interface Props {
  readonly slots: readonly Slot[];
  readonly cursor: Cursor;
  /** By the server's clock, like the times that it is compared with. */
  readonly now: number;
}

export function SegmentTable({ slots, cursor, now }: Props): ReactNode {
  const first = Math.max(0, cursor.index + 1 - ROWS);
  const rows = slots.slice(first, first + ROWS).reverse();
  const last = first + rows.length - 1;
  const paging = slots.length > ROWS && (
    <div className="controls">
      <span>
        {formatCount(slots.length - last)}–{formatCount(slots.length - first)} of{" "}
        {formatCount(slots.length)}
      </span>
      <Button unavailable={last === slots.length - 1} onPress={() => cursor.moveTo(last + ROWS)}>
        Newer
      </Button>
      <Button unavailable={first === 0} onPress={() => cursor.moveTo(first - 1)}>
        Older
      </Button>
    </div>
  );

  return (
    <Panel title="Segments" aside={paging}>
      <table className="segments">
        <thead>
          <tr>
            <th scope="col" aria-sort="descending">
              File
            </th>
            <th scope="col">State</th>
            <th scope="col" className="range">
              Range
            </th>
            <th scope="col" className="number">
              Size
            </th>
            <th scope="col" className="number">
              Age
            </th>
            <th scope="col">Memory</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((slot) => (
            <Row key={slot.start} slot={slot} now={now} />
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

function Row({ slot, now }: { readonly slot: Slot; readonly now: number }): ReactNode {
  const file = slot.state === "gap" ? undefined : slot;
  const since = file?.firstStoreTime ?? undefined;
  return (
    <tr data-state={slot.state}>
      <th scope="row">{file ? <SegmentName name={file.name} /> : "No file"}</th>
      <td>
        <span className="swatch" />
        {STATE_LABELS[slot.state]}
      </td>
      <td className="range">
        {formatCount(slot.start)} – {formatCount(slot.end)}
      </td>
      <td className="number">{formatBytes(file?.sizeBytes ?? slot.end - slot.start)}</td>
      <td className="number">
        {since !== undefined && (
          <span title={`First written ${new Date(since).toISOString()}`}>
            {formatAge(now - since)}
          </span>
        )}
      </td>
      <td>{file?.mapped && (file.locked ? "Mapped, locked" : "Mapped")}</td>
    </tr>
  );
}
