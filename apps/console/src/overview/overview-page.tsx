import "./overview-page.css";
import type { HistoryPoint, Overview } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api } from "../api/client.ts";
import { type Feed, useLive } from "../api/live.ts";
import { Chart } from "../ui/chart.tsx";
import { Switch } from "../ui/fields.tsx";
import {
  counted,
  formatAge,
  formatBytes,
  formatCompact,
  formatCount,
  formatLatency,
  formatRate,
} from "../ui/format.ts";
import { Loaded, Page } from "../ui/page.tsx";
import { Figure, Figures } from "../ui/parts.tsx";
import { useView } from "../ui/use-view.ts";
import { AttentionPanel } from "./attention.tsx";

const POINTS_KEPT = 720;
const SPANS_MS = { "5m": 5 * 60_000, "15m": 15 * 60_000, "1h": 60 * 60_000 };

const feed: Feed<Overview, Overview> = {
  open: (signal) => api.overview.events.$get({}, { init: { signal } }),
  fold: (previous, event) => ({
    ...event,
    history: [...(previous?.history ?? []), ...event.history].slice(-POINTS_KEPT),
  }),
};

export function OverviewPage(): ReactNode {
  const live = useLive(feed);
  const view = useView();
  const span = view.oneOf("span", ["15m", "5m", "1h"]);
  return (
    <Page
      title="Overview"
      live={live}
      subtitle={live.value && `Up for ${formatAge(live.value.now.time - live.value.startedAt)}`}
      actions={
        <Switch
          label="History"
          options={{ "5m": "5 min", "15m": "15 min", "1h": "1 h" }}
          value={span}
          onChange={(chosen) => view.set({ span: chosen })}
        />
      }
    >
      <Loaded from={live}>
        {(overview) => (
          <>
            <AttentionPanel items={overview.attention} />
            <Counts overview={overview} />
            <Charts
              overview={overview}
              points={overview.history.filter(
                ({ time }) => time >= overview.now.time - SPANS_MS[span],
              )}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Counts({ overview }: { readonly overview: Overview }): ReactNode {
  const { counts, now, fullInMs } = overview;
  const link = (to: string, count: number): ReactNode => <Link to={to}>{formatCount(count)}</Link>;
  return (
    <Figures>
      <Figure name="Topics" note={counted(counts.partitions, "partition")}>
        {link("/topics", counts.topics)}
      </Figure>
      <Figure name="Groups" note={counted(counts.deadLetters, "dead letter")}>
        {link("/groups", counts.groups)}
      </Figure>
      <Figure name="Timers" note="waiting to fire">
        {link("/timers", counts.timers)}
      </Figure>
      <Figure
        name="Open transactions"
        note={`${formatCount(counts.unresolvedTransactions)} unresolved`}
      >
        {link("/transactions", counts.openTransactions)}
      </Figure>
      <Figure name="Connections" note="Kafka, SDK, STOMP">
        {link("/connections", counts.connections)}
      </Figure>
      <Figure
        name="Free space"
        note={fullInMs === null ? "no forecast of running out" : `full in ${formatAge(fullInMs)}`}
      >
        <Link to="/storage#space">
          {now.freeBytes === null ? "Unknown" : formatBytes(now.freeBytes)}
        </Link>
      </Figure>
    </Figures>
  );
}

interface ChartsProps {
  readonly overview: Overview;
  readonly points: readonly HistoryPoint[];
}

function Charts({ overview, points }: ChartsProps): ReactNode {
  return (
    <div className="panels pairs">
      <Chart
        title="Messages"
        points={points}
        format={formatRate}
        formatScale={formatCompact}
        series={[
          { name: "In", colour: "ochre", of: (point) => point.messagesInPerSecond },
          { name: "Out", colour: "lake", of: (point) => point.messagesOutPerSecond },
        ]}
      />
      <Chart
        title="Throughput"
        points={points}
        scale="bytes"
        format={(bytes) => `${formatBytes(bytes)}/s`}
        formatScale={formatBytes}
        series={[
          { name: "In", colour: "ochre", of: (point) => point.bytesInPerSecond },
          { name: "Out", colour: "lake", of: (point) => point.bytesOutPerSecond },
        ]}
      />
      <Chart
        title="Lag"
        points={points}
        scale="whole"
        format={formatCount}
        formatScale={formatCompact}
        series={[{ name: "Messages, all groups", colour: "slate", of: (point) => point.lag }]}
      />
      <Chart
        title="Space"
        points={points}
        scale="bytes"
        format={formatBytes}
        series={[{ name: "Used", colour: "ochre", of: (point) => point.usedBytes }]}
      />
      <Chart
        title="Send latency"
        points={points}
        format={formatLatency}
        series={[
          { name: "p50", colour: "lake", of: (point) => point.sendP50Ms },
          { name: "p99", colour: "rust", of: (point) => point.sendP99Ms },
        ]}
      />
      {overview.now.syncP50Ms !== null && (
        <Chart
          title="Sync latency"
          points={points}
          format={formatLatency}
          series={[
            { name: "p50", colour: "lake", of: (point) => point.syncP50Ms },
            { name: "p99", colour: "rust", of: (point) => point.syncP99Ms },
          ]}
        />
      )}
    </div>
  );
}
