// What both kinds of group show of how far behind they are.

import type { LagPoint, OffsetGroup, Subscription } from "@varve/server/api";
import type { ReactNode } from "react";
import { Chart } from "../ui/chart.tsx";
import { formatAge, formatCompact, formatCount } from "../ui/format.ts";
import { MessageLink } from "../ui/links.tsx";
import { SkipPager, useSkip } from "../ui/pager.tsx";
import { Badge, Figure, Gauge, Panel } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Count } from "../ui/text.tsx";
import { duration } from "../ui/units.ts";

type Group = Subscription | OffsetGroup;
type Progress = Group["partitions"][number];

export function LagFigures({ of }: { readonly of: Group }): ReactNode {
  return (
    <>
      <Figure name="Lag" note="messages not finished">
        {formatCount(of.lag)}
      </Figure>
      <Figure name="Behind by" note="age of the oldest of them">
        {of.lagMs === null ? "Unknown" : formatAge(of.lagMs)}
      </Figure>
    </>
  );
}

export function LagCharts({ history }: { readonly history: readonly LagPoint[] }): ReactNode {
  return (
    <div className="panels pairs">
      <Chart
        title="Lag in messages"
        points={history}
        scale="whole"
        format={formatCount}
        formatScale={formatCompact}
        series={[{ name: "Lag", colour: "slate", of: ({ lag }) => lag }]}
      />
      <Chart
        title="Lag in seconds"
        points={history}
        scale="seconds"
        format={(seconds) => formatAge(seconds * 1000)}
        formatScale={(seconds) => duration.write(seconds * 1000)}
        series={[{ name: "Oldest", colour: "rust", of: ({ lagMs }) => lagMs && lagMs / 1000 }]}
      />
    </div>
  );
}

export function Offsets({ of }: { readonly of: Group }): ReactNode {
  const { topic, partitions } = of;
  const { skip, limit } = useSkip();
  const most = Math.max(1, ...partitions.map(({ lag }) => lag));
  const columns: (Column<Progress> | false)[] = [
    { name: "Partition", cell: ({ partition }) => `Partition ${partition}` },
    {
      name: "Oldest unfinished",
      kind: "fill",
      cell: (row) => (
        <>
          {row.offset < row.end ? (
            <MessageLink topic={topic} place={row} />
          ) : (
            <span className="quiet">none</span>
          )}
          {"stalled" in row && row.stalled && (
            <>
              {" "}
              <Badge tone="bad">Stalled</Badge>
            </>
          )}
        </>
      ),
    },
    { name: "Offset", kind: "number", cell: ({ offset }) => <Count value={offset} /> },
    { name: "End", kind: "number", cell: ({ end }) => <Count value={end} /> },
    "settings" in of
      ? {
          name: "Pending",
          kind: "number",
          cell: (row) => "pending" in row && <Count value={row.pending} />,
        }
      : {
          name: "Lost to retention",
          kind: "number",
          cell: (row) => "skipped" in row && <Count value={row.skipped} />,
        },
    {
      name: "Lag",
      kind: "number",
      cell: ({ lag }) => (
        <>
          <Count value={lag} /> <Gauge share={lag / most} />
        </>
      ),
    },
  ];
  return (
    <Panel title="Offsets">
      <Table<Progress>
        label="Offsets"
        columns={columns}
        rows={partitions.slice(Number(skip), Number(skip) + Number(limit))}
        keyOf={({ partition }) => partition}
      />
      <SkipPager total={partitions.length} />
    </Panel>
  );
}
