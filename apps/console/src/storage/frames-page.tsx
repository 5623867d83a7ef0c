import type { Frame, Segment } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import { api } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { counted, formatBytes, formatCount } from "../ui/format.ts";
import { urlOf } from "../ui/links.tsx";
import { Loaded, Page } from "../ui/page.tsx";
import { CursorPager, useCursorQuery } from "../ui/pager.tsx";
import { Badge, Empty, Figure, Figures, Panel, type Tone } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Time } from "../ui/text.tsx";
import { KeptBy } from "./kept-by.tsx";
import { STATE_LABELS } from "./slots.ts";

const TYPES: Record<Frame["type"], readonly [label: string, tone: Tone]> = {
  batch: ["Batch", "good"],
  "moved-batch": ["Moved batch", "good"],
  put: ["State put", "info"],
  delete: ["State delete", "info"],
  trim: ["Trim", "idle"],
  drop: ["Drop", "idle"],
  "state-floor": ["State floor", "idle"],
  damage: ["Damage", "bad"],
};

const COLUMNS: Column<Frame>[] = [
  { name: "Position", cell: ({ position }) => formatCount(position) },
  { name: "Type", cell: ({ type }) => <Badge tone={TYPES[type][1]}>{TYPES[type][0]}</Badge> },
  { name: "Holds", kind: "fill", cell: (frame) => <Holds frame={frame} /> },
  {
    name: "Commit",
    cell: ({ endsCommit }) => (endsCommit ? "ends" : <span className="quiet">goes on</span>),
  },
  {
    name: "Stored",
    kind: "number",
    cell: ({ storeTime }) => storeTime !== null && <Time at={storeTime} />,
  },
  { name: "Size", kind: "number", cell: ({ sizeBytes }) => formatBytes(sizeBytes) },
];

function Holds({ frame: { batch, state } }: { readonly frame: Frame }): ReactNode {
  if (!batch) return state;
  const { topic, partition, baseOffset, lastOffset, records, compression } = batch;
  const offsets = lastOffset > baseOffset ? `${baseOffset}–${lastOffset}` : baseOffset;
  const packing = compression === "none" ? "" : `, ${compression}`;
  const text = (
    <Clipped>{`${topic ?? "Deleted topic"} ${partition}:${offsets} (${counted(records, "message")}${packing})`}</Clipped>
  );
  if (topic === null) return text;
  return (
    <Link to={`${urlOf.topic(topic)}?from=offset&partition=${partition}&at=${baseOffset}`}>
      {text}
    </Link>
  );
}

export function FramesPage(): ReactNode {
  const { position = "" } = useParams();
  const query = { from: position, limit: 1 };
  const found = useResource(["segment", query], (options) => api.storage.$get({ query }, options));
  const segment = found.value?.segments.find(({ start }) => start <= Number(position));
  return (
    <Page
      title={segment ? `Segment ${segment.name}` : "Segment"}
      trail={[{ label: "Storage", to: "/storage" }]}
      live={found}
      actions={
        segment && (
          <Link className="button" to={`/storage?at=${segment.start}`}>
            Show in the log
          </Link>
        )
      }
    >
      <Loaded from={found}>
        {() =>
          segment ? (
            <Frames segment={segment} position={position} />
          ) : (
            <div className="panel">
              <Empty title="No file holds this position">
                A cleanup has removed its file, or the log has not come this far.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Frames({
  segment,
  position,
}: {
  readonly segment: Segment;
  readonly position: string;
}): ReactNode {
  const { start, end, state, use, sizeBytes, mapped, locked } = segment;
  const { cursor, limit } = useCursorQuery();
  const query = { from: cursor ?? position, limit };
  const page = useResource(
    ["frames", query],
    (options) => api.storage.frames.$get({ query }, options),
    { once: true },
  );
  return (
    <>
      <Figures>
        <Figure name="State" note={locked ? "mapped and locked" : mapped ? "mapped" : "not mapped"}>
          {STATE_LABELS[state]}
        </Figure>
        <Figure name="Positions" note={`up to ${formatCount(end)}`}>
          {formatCount(start)}
        </Figure>
        {use && (
          <Figure name="Live" note={`of ${formatBytes(sizeBytes)}`}>
            {formatBytes(use.liveBytes)}
          </Figure>
        )}
        {use && (
          <Figure name="Kept by">
            <KeptBy use={use} />
          </Figure>
        )}
      </Figures>
      <Panel
        title="Frames"
        aside={
          Number(position) > start && <Link to={urlOf.frames(start)}>From the file’s start</Link>
        }
      >
        <Loaded from={page}>
          {({ frames, next }) => (
            <>
              <Table
                label="Frames"
                columns={COLUMNS}
                rows={frames}
                keyOf={(frame) => frame.position}
                outdated={page.outdated}
                empty={<Empty title="Nothing is written here yet" />}
              />
              <CursorPager next={next === null ? null : String(next)} />
            </>
          )}
        </Loaded>
      </Panel>
    </>
  );
}
