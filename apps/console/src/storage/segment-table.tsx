import "./segment-table.css";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { formatAge, formatBytes, formatCount, formatShare } from "../ui/format.ts";
import { urlOf } from "../ui/links.tsx";
import { Button, Gauge, Panel } from "../ui/parts.tsx";
import { KeptBy } from "./kept-by.tsx";
import { SegmentName } from "./segment-name.tsx";
import { STATE_LABELS, type Slot, liveShare } from "./slots.ts";
import type { Cursor } from "./use-cursor.ts";

const ROWS = 12;

interface Props {
  readonly slots: readonly Slot[];
  readonly cursor: Cursor;
  readonly written: number;
  /** By the server's clock, like the times that it is compared with. */
  readonly now: number;
}

export function SegmentTable({ slots, cursor, written, now }: Props): ReactNode {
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
            <th scope="col" className="live">
              Live
            </th>
            <th scope="col" className="keepers">
              Kept by
            </th>
            <th scope="col" className="number">
              Size
            </th>
            <th scope="col" className="number">
              Age
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((slot) => (
            <Row key={slot.start} slot={slot} written={written} now={now} />
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

interface RowProps extends Pick<Props, "written" | "now"> {
  readonly slot: Slot;
}

function Row({ slot, written, now }: RowProps): ReactNode {
  const file = slot.state === "gap" ? undefined : slot;
  const since = file?.firstStoreTime ?? undefined;
  const live = liveShare(slot, written);
  const use = live === undefined ? undefined : file?.use;
  return (
    <tr data-state={slot.state}>
      <th scope="row" title={`Positions ${formatCount(slot.start)} to ${formatCount(slot.end)}`}>
        {!file && "No file"}
        {file?.state === "spare" ? (
          <SegmentName name={file.name} />
        ) : (
          file && (
            <Link to={urlOf.frames(file.start)}>
              <SegmentName name={file.name} />
            </Link>
          )
        )}
      </th>
      <td>
        <span className="swatch" />
        {STATE_LABELS[slot.state]}
        {file?.mapped && <span className="quiet">{file.locked ? ", locked" : ", mapped"}</span>}
      </td>
      <td className="live">
        {use && live !== undefined && (
          <span title={`${formatBytes(use.liveBytes)} can still be read`}>
            <Gauge share={live} />
            {formatShare(live)}
          </span>
        )}
      </td>
      <td className="keepers">{use && <KeptBy use={use} />}</td>
      <td className="number">{formatBytes(file?.sizeBytes ?? slot.end - slot.start)}</td>
      <td className="number">
        {since !== undefined && (
          <span title={`First written ${new Date(since).toISOString()}`}>
            {formatAge(now - since)}
          </span>
        )}
      </td>
    </tr>
  );
}
