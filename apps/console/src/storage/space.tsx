// Who holds the disk's space: the largest topics, and the groups that are furthest back.

import type { TopicSummary } from "@varve/server/api";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "react-router";
import { api, ask } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { PurgeTopic } from "../topics/actions.tsx";
import { ChangeRetention, describeRetention } from "../topics/retention.tsx";
import { QuickAction } from "../ui/action.tsx";
import { formatAge, formatBytes, formatCount } from "../ui/format.ts";
import { GroupLink, MessageLink, TopicLink, urlOf } from "../ui/links.tsx";
import { Loaded } from "../ui/page.tsx";
import { Empty, Gauge, Panel } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped } from "../ui/text.tsx";
import type { Mark } from "./group-lanes.tsx";

const ROWS = 6;
/** Sorting by size looks at every topic. */
const LARGEST_EVERY_MS = 5000;

export function LargestTopics(): ReactNode {
  const query = { sort: "size", limit: ROWS } as const;
  const page = useResource(["topics", query], (options) => api.topics.$get({ query }, options), {
    everyMs: LARGEST_EVERY_MS,
  });

  const panel = useRef<HTMLElement>(null);
  const sought = useLocation().hash === "#space" && page.value !== undefined;
  useEffect(() => {
    if (sought) panel.current?.scrollIntoView({ block: "center" });
  }, [sought]);

  const largest = Math.max(1, page.value?.topics[0]?.sizeBytes ?? 0);
  const columns: Column<TopicSummary>[] = [
    { name: "Topic", cell: ({ name }) => <TopicLink topic={name} /> },
    {
      name: "Size",
      cell: ({ sizeBytes }) => (
        <>
          <Gauge share={sizeBytes / largest} />
          {formatBytes(sizeBytes)}
        </>
      ),
    },
    {
      name: "Keeps",
      kind: "fill",
      cell: ({ retention }) => <Clipped>{describeRetention(retention)}</Clipped>,
    },
    {
      name: "Actions",
      kind: "actions",
      cell: (topic) => (
        <>
          <ChangeRetention topic={topic} />
          <PurgeTopic topic={topic} />
        </>
      ),
    },
  ];
  const cleanUp = (
    <QuickAction
      name="Clean up now"
      run={async () => {
        await ask(api.storage.cleanup.$post());
        return "Applied retention, and freed what could be freed.";
      }}
    />
  );
  return (
    <Panel ref={panel} title="Largest topics" aside={cleanUp}>
      <Loaded from={page}>
        {({ topics }) => (
          <Table
            label="Largest topics"
            columns={columns}
            rows={topics}
            keyOf={({ id }) => id}
            empty={<Empty title="No topics yet" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}

interface MarkProps {
  readonly marks: readonly Mark[];
  readonly written: number;
  readonly now: number;
}

export function MarkTable({ marks, written, now }: MarkProps): ReactNode {
  const columns: Column<Mark>[] = [
    { name: "Group", cell: (mark) => <GroupLink to={mark} /> },
    { name: "Topic", kind: "fill", cell: ({ topic }) => <TopicLink topic={topic} /> },
    { name: "Oldest unconsumed", cell: (mark) => <MessageLink topic={mark.topic} place={mark} /> },
    {
      name: "Position",
      kind: "number",
      cell: ({ position }) => <Link to={urlOf.frames(position)}>{formatCount(position)}</Link>,
    },
    {
      name: "Log since",
      kind: "number",
      cell: ({ position }) => formatBytes(Math.max(0, written - position)),
    },
    { name: "Age", kind: "number", cell: ({ storedAt }) => formatAge(now - storedAt) },
  ];
  return (
    <Panel
      title="Groups furthest back"
      aside={marks.length > ROWS && <Link to="/groups">All groups</Link>}
    >
      <Table
        label="Groups furthest back"
        columns={columns}
        rows={marks.slice(0, ROWS)}
        keyOf={urlOf.group}
        empty={<Empty title="No group is behind" />}
      />
    </Panel>
  );
}
