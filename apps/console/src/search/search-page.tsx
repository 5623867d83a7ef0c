import type { Parked, Story } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { useSession } from "../api/session.ts";
import { GROUP_COLUMNS } from "../groups/group-list.tsx";
import { Remedies } from "../groups/remedies.tsx";
import { Glimpse } from "../messages/viewer.tsx";
import { TimerTable } from "../parked/timers-page.tsx";
import { Decisions } from "../parked/transactions-page.tsx";
import { TOPIC_COLUMNS } from "../topics/topics-page.tsx";
import { formatCount } from "../ui/format.ts";
import { GroupLink, TopicLink, formatPlace, urlOf } from "../ui/links.tsx";
import { Loaded, Page } from "../ui/page.tsx";
import { CursorPager, useCursorQuery } from "../ui/pager.tsx";
import { Empty, Notice, Panel, Placeholder } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Time } from "../ui/text.tsx";
import { useView } from "../ui/use-view.ts";
import { StoryLine } from "./story.tsx";
import { Unfinished } from "./unfinished.tsx";

const NAMES_LISTED = 5;
/** A search reads the log, so it is repeated less often than a list is. */
const SEARCH_EVERY_MS = 5000;

const HALF_COLUMNS: Column<Parked["halfMessages"][number] & { index: number }>[] = [
  {
    name: "Transaction",
    cell: ({ id }) => (
      <Link to="/transactions">
        <Clipped>{id}</Clipped>
      </Link>
    ),
  },
  { name: "Producer", cell: ({ producer }) => <Clipped>{producer}</Clipped> },
  { name: "For", cell: ({ topic }) => <TopicLink topic={topic} /> },
  { name: "Value", kind: "fill", cell: ({ value }) => <Glimpse of={value} /> },
  { name: "Actions", kind: "actions", cell: (half) => <Decisions of={half} /> },
];

const DEAD_COLUMNS: Column<Parked["deadLetters"][number]>[] = [
  {
    name: "Group",
    cell: ({ group, message }) => (
      <GroupLink to={{ kind: "subscription", topic: message.topic, group }} />
    ),
  },
  { name: "Topic", cell: ({ message }) => <TopicLink topic={message.topic} /> },
  { name: "Error", cell: ({ error }) => <Clipped>{error}</Clipped> },
  { name: "Value", kind: "fill", cell: ({ message }) => <Glimpse of={message.value} /> },
  { name: "Died", kind: "number", cell: ({ diedAt }) => <Time at={diedAt} /> },
  {
    name: "Actions",
    kind: "actions",
    cell: ({ group, message: { topic, partition, offset } }) => (
      <Remedies of={{ topic, group }} choice={{ partition, offset }} />
    ),
  },
];

export function SearchPage(): ReactNode {
  const text = useView().get("q");
  if (text) return <Results key={text} text={text} />;
  return (
    <Page title="Search">
      <Placeholder title="Type a key in the box above">
        <p>It finds that key’s messages in every topic, and tells what became of each.</p>
      </Placeholder>
    </Page>
  );
}

function Results({ text }: { readonly text: string }): ReactNode {
  const query = { key: text, ...useCursorQuery(10) };
  const observes = useSession()?.may.observe === true;
  const names = { query: { q: text, limit: NAMES_LISTED } };
  const found = useResource(["search", query], (options) => api.search.$get({ query }, options), {
    everyMs: SEARCH_EVERY_MS,
  });
  const parked = useResource(
    ["parked", text, found.value?.hits[0]?.message.id],
    (options) => api.search.parked.$get({ query: { key: text } }, options),
    { once: true, enabled: observes && found.value !== undefined },
  );
  const topics = useResource(["topics", names], (options) => api.topics.$get(names, options), {
    once: true,
  }).value;
  const groups = useResource(["groups", names], (options) => api.groups.$get(names, options), {
    once: true,
  }).value;
  const all = (path: string, total: number): ReactNode =>
    total > NAMES_LISTED && (
      <Link to={`${path}?q=${encodeURIComponent(text)}`}>All {formatCount(total)}</Link>
    );

  return (
    <Page title={`Search: ${text}`} live={found} subtitle="Searching never consumes">
      {topics && topics.total > 0 && (
        <Panel title="Topics" aside={all("/topics", topics.total)}>
          <Table
            label="Topics"
            columns={TOPIC_COLUMNS}
            rows={topics.topics}
            keyOf={({ id }) => id}
          />
        </Panel>
      )}
      {groups && groups.total > 0 && (
        <Panel title="Groups" aside={all("/groups", groups.total)}>
          <Table label="Groups" columns={GROUP_COLUMNS} rows={groups.groups} keyOf={urlOf.group} />
        </Panel>
      )}
      <Loaded from={found}>
        {({ hits, cursor }) => (
          <>
            {hits.length > 0 && (
              <Unfinished
                hits={hits}
                parked={parked.value}
                partial={cursor !== null || query.cursor !== undefined}
              />
            )}
            {hits.map((story) => (
              <Hit key={story.message.id} story={story} />
            ))}
            {hits.length === 0 && (
              <div className="panel">
                <Empty title="No stored message has this key">
                  A key must match whole, and in case. Retention or compaction may have removed its
                  messages, or their topic may have <code>index.keys</code> off.
                </Empty>
              </div>
            )}
            <CursorPager next={cursor} />
            {observes && <Loaded from={parked}>{(value) => <Elsewhere parked={value} />}</Loaded>}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Hit({ story }: { readonly story: Story }): ReactNode {
  const { message } = story;
  return (
    <Panel
      title={`${message.topic} ${formatPlace(message)}`}
      aside={
        <Link className="button" to={urlOf.message(message.topic, message)}>
          Open the message
        </Link>
      }
    >
      <div className="stack">
        <div className="well">
          <Glimpse of={message.value} />
        </div>
        <StoryLine story={story} />
      </div>
    </Panel>
  );
}

/** The messages with this key that are in no topic. */
function Elsewhere({ parked }: { readonly parked: Parked }): ReactNode {
  const { timers, halfMessages, deadLetters, complete } = parked;
  return (
    <>
      {timers.length > 0 && (
        <Panel title="Scheduled">
          <TimerTable timers={timers} />
        </Panel>
      )}
      {halfMessages.length > 0 && (
        <Panel title="In open transactions">
          <Table
            label="Half messages"
            columns={HALF_COLUMNS}
            rows={halfMessages.map((half, index) => ({ ...half, index }))}
            keyOf={({ index }) => index}
          />
        </Panel>
      )}
      {deadLetters.length > 0 && (
        <Panel title="Dead, and no longer in their topic">
          <Table
            label="Dead letters"
            columns={DEAD_COLUMNS}
            rows={deadLetters}
            keyOf={({ group, message }) => `${message.id} ${group}`}
          />
        </Panel>
      )}
      {!complete && (
        <Notice tone="info" title="There may be more">
          There are more timers, half messages or dead letters than one search looks through.
        </Notice>
      )}
    </>
  );
}
