import type { GroupPage, GroupSummary } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api } from "../api/client.ts";
import { type Resource, useResource } from "../api/resource.ts";
import { Filter } from "../ui/fields.tsx";
import { counted, formatAge, formatCount } from "../ui/format.ts";
import { GroupLink, TopicLink, urlOf } from "../ui/links.tsx";
import { Loaded, Page } from "../ui/page.tsx";
import { SkipPager, useSkip } from "../ui/pager.tsx";
import { Empty } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Count } from "../ui/text.tsx";
import { useView } from "../ui/use-view.ts";
import { HealthBadge } from "./states.tsx";

const ORDERS = ["lag", "name", "deadLetters"] as const;

/** A group that commits offsets has no dead letters that the broker knows of. */
const NOT_KNOWN = <span className="quiet">–</span>;

export const GROUP_COLUMNS: Column<GroupSummary, (typeof ORDERS)[number]>[] = [
  { name: "Group", order: "name", cell: (group) => <GroupLink to={group} /> },
  { name: "Topic", cell: ({ topic }) => <TopicLink topic={topic} /> },
  { name: "Kind", cell: (group) => <span className="quiet">{kindOf(group)}</span> },
  { name: "State", cell: (group) => <HealthBadge of={group} /> },
  {
    name: "Last error",
    kind: "fill",
    cell: ({ stuck }) => stuck?.lastError && <Clipped>{stuck.lastError}</Clipped>,
  },
  {
    name: "Members",
    kind: "number",
    cell: ({ members }) => <Count value={members} />,
  },
  {
    name: "Dead letters",
    kind: "number",
    order: "deadLetters",
    cell: (group) => <DeadLetters group={group} />,
  },
  {
    name: "Behind by",
    kind: "number",
    cell: ({ lag, lagMs }) => (lag > 0 && lagMs !== null ? formatAge(lagMs) : NOT_KNOWN),
  },
  { name: "Lag", kind: "number", order: "lag", cell: ({ lag }) => <Count value={lag} /> },
];

function kindOf({ kind, ephemeral }: GroupSummary): string {
  if (kind === "offsets") return "Offsets";
  return ephemeral ? "Ephemeral" : "Subscription";
}

function DeadLetters({ group }: { readonly group: GroupSummary }): ReactNode {
  if (group.kind === "offsets") return NOT_KNOWN;
  if (group.deadLetters === 0) return <Count value={0} />;
  return (
    <Link className="toned" data-tone="bad" to={`${urlOf.group(group)}/dead-letters`}>
      {formatCount(group.deadLetters)}
    </Link>
  );
}

export function useGroups(topic?: string): Resource<GroupPage> {
  const view = useView();
  const query = { topic, q: view.get("q"), sort: view.oneOf("sort", ORDERS), ...useSkip() };
  return useResource(["groups", query], (options) => api.groups.$get({ query }, options));
}

export function GroupsPage(): ReactNode {
  const page = useGroups();
  return (
    <Page title="Groups" live={page}>
      <GroupList page={page} />
    </Page>
  );
}

export function GroupList(props: {
  readonly page: Resource<GroupPage>;
  readonly topic?: string;
}): ReactNode {
  const { page, topic } = props;
  const view = useView();
  return (
    <div className="panel">
      <header>
        <Filter label="Filter groups" />
        {page.value && <span className="quiet">{counted(page.value.total, "group")}</span>}
      </header>
      <Loaded from={page}>
        {({ groups, total }) => (
          <>
            <Table
              label="Groups"
              columns={GROUP_COLUMNS.filter(({ name }) => !topic || name !== "Topic")}
              rows={groups}
              keyOf={urlOf.group}
              order={{ by: view.oneOf("sort", ORDERS), set: (sort) => view.set({ sort }) }}
              outdated={page.outdated}
              empty={
                view.get("q") || total > 0 ? (
                  <Empty title="No group matches" />
                ) : (
                  <Empty title="No groups yet">
                    A group shows here once it subscribes or commits an offset:{" "}
                    <code>varve consume {topic ?? "greetings"} --group first</code>
                  </Empty>
                )
              }
            />
            <SkipPager total={total} />
          </>
        )}
      </Loaded>
    </div>
  );
}
