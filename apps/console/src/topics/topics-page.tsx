import type { TopicSummary } from "@varve/server/api";
import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { Filter } from "../ui/fields.tsx";
import { counted, formatBytes, formatRate } from "../ui/format.ts";
import { TopicLink } from "../ui/links.tsx";
import { Loaded, Page } from "../ui/page.tsx";
import { SkipPager, useSkip } from "../ui/pager.tsx";
import { Empty } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Count } from "../ui/text.tsx";
import { useView } from "../ui/use-view.ts";
import { CreateTopic } from "./actions.tsx";
import { describeRetention } from "./retention.tsx";

const ORDERS = ["name", "size", "rate"] as const;

export const TOPIC_COLUMNS: Column<TopicSummary, (typeof ORDERS)[number]>[] = [
  { name: "Topic", kind: "fill", order: "name", cell: ({ name }) => <TopicLink topic={name} /> },
  { name: "Keeps", cell: ({ retention }) => describeRetention(retention) },
  { name: "Partitions", kind: "number", cell: ({ partitions }) => <Count value={partitions} /> },
  { name: "Groups", kind: "number", cell: ({ groups }) => <Count value={groups} /> },
  { name: "Messages", kind: "number", cell: ({ messages }) => <Count value={messages} /> },
  {
    name: "Rate",
    kind: "number",
    order: "rate",
    cell: ({ messagesPerSecond: rate }) => (
      <span className={rate === 0 ? "quiet" : undefined}>{formatRate(rate)}</span>
    ),
  },
  { name: "Size", kind: "number", order: "size", cell: ({ sizeBytes }) => formatBytes(sizeBytes) },
];

export function TopicsPage(): ReactNode {
  const view = useView();
  const query = { q: view.get("q"), sort: view.oneOf("sort", ORDERS), ...useSkip() };
  const page = useResource(["topics", query], (options) => api.topics.$get({ query }, options));
  return (
    <Page title="Topics" live={page} actions={<CreateTopic />}>
      <div className="panel">
        <header>
          <Filter label="Filter topics" />
          {page.value && <span className="quiet">{counted(page.value.total, "topic")}</span>}
        </header>
        <Loaded from={page}>
          {({ topics, total }) => (
            <>
              <Table
                label="Topics"
                columns={TOPIC_COLUMNS}
                rows={topics}
                keyOf={({ id }) => id}
                order={{ by: query.sort, set: (sort) => view.set({ sort }) }}
                outdated={page.outdated}
                empty={
                  query.q || total > 0 ? (
                    <Empty title="No topic matches" />
                  ) : (
                    <Empty title="No topics yet">
                      Create one here, or just send to it:{" "}
                      <code>echo hello | varve produce greetings</code>
                    </Empty>
                  )
                }
              />
              <SkipPager total={total} />
            </>
          )}
        </Loaded>
      </div>
    </Page>
  );
}
