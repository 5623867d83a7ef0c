import type { Subscription } from "@varve/server/api";
import type { ReactNode } from "react";
import { Route, Routes, useParams } from "react-router";
import { ask } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { QuickAction } from "../ui/action.tsx";
import { formatCount } from "../ui/format.ts";
import { type GroupName, urlOf } from "../ui/links.tsx";
import { Loaded, NoSuchView, Page, Tabs } from "../ui/page.tsx";
import { Empty, Figure, Figures, Notice, Panel } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Count, Time } from "../ui/text.tsx";
import { DeadLetters } from "./dead-letters.tsx";
import { DeleteGroup } from "./delete-group.tsx";
import { LagCharts, LagFigures, Offsets } from "./lag.tsx";
import { Pending, StuckMessage } from "./pending.tsx";
import { ResetGroup } from "./reset.tsx";
import { paramOf, subscriptionApi, trailOf } from "./routes.ts";
import { HealthBadge } from "./states.tsx";
import { SubscriptionSettings } from "./subscription-settings.tsx";

const MEMBERS_LISTED = 20;

const MEMBER_COLUMNS: Column<Subscription["members"][number] & { index: number }>[] = [
  { name: "Member", kind: "fill", cell: ({ label }) => <Clipped>{label || "Unnamed"}</Clipped> },
  { name: "Joined", kind: "number", cell: ({ joinedAt }) => <Time at={joinedAt} relative /> },
  { name: "Leases", kind: "number", cell: ({ leased }) => <Count value={leased} /> },
];

export function SubscriptionPage(): ReactNode {
  const { topic = "", group = "" } = useParams();
  const name = { kind: "subscription", topic, group } as const;
  return <Named key={urlOf.group(name)} name={name} />;
}

function Named({ name }: { readonly name: GroupName }): ReactNode {
  const param = paramOf(name);
  const found = useResource(["subscription", param], (options) =>
    subscriptionApi.$get({ param }, options),
  );
  const url = urlOf.group(name);
  const { value } = found;
  return (
    <Page
      title={name.group}
      trail={trailOf(name)}
      live={found}
      subtitle={value && <HealthBadge of={{ ...value, members: value.members.length }} />}
      actions={
        value && (
          <>
            <QuickAction
              name={value.paused ? "Resume" : "Pause"}
              run={async () => {
                await ask(subscriptionApi[value.paused ? "resume" : "pause"].$post({ param }));
                return `${value.paused ? "Resumed" : "Paused"} ${name.group}.`;
              }}
            />
            <ResetGroup name={name} />
            <DeleteGroup name={name} />
          </>
        )
      }
    >
      <Loaded from={found}>
        {(of) => (
          <>
            {of.paused && (
              <Notice tone="info" title="Paused">
                No more is leased. The leases that are out can still be answered.
              </Notice>
            )}
            {of.stalled && (
              <Notice tone="bad" title="Stalled">
                A partition has as many pending messages as it may, and takes up no more. Set aside
                the message that holds them back, or raise the limit in Settings.
              </Notice>
            )}
            <Counts of={of} />
            <Tabs
              tabs={[
                { label: "Summary", to: url },
                { label: "Pending", to: `${url}/pending`, count: of.pending },
                { label: "Dead letters", to: `${url}/dead-letters`, count: of.deadLetters },
                { label: "Offsets", to: `${url}/offsets` },
              ]}
            />
            <Routes>
              <Route index element={<Summary of={of} />} />
              <Route path="pending" element={<Pending of={of} />} />
              <Route path="dead-letters" element={<DeadLetters of={of} />} />
              <Route path="offsets" element={<Offsets of={of} />} />
              <Route path="*" element={<NoSuchView />} />
            </Routes>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Counts({ of }: { readonly of: Subscription }): ReactNode {
  const { leased, retrying, blocked, acknowledged, filtered, expired, skipped } = of;
  const passed = Object.entries({ filtered, expired, "lost to retention": skipped })
    .filter(([, count]) => count > 0)
    .map(([how, count]) => `${formatCount(count)} ${how}`);
  return (
    <Figures>
      <LagFigures of={of} />
      <Figure name="Leased" note="with a member now">
        {formatCount(leased)}
      </Figure>
      <Figure
        name="Retrying"
        tone={retrying > 0 && "warn"}
        note={`${formatCount(blocked)} blocked`}
      >
        {formatCount(retrying)}
      </Figure>
      <Figure name="Acknowledged" note={passed.join(", ") || "since it was created"}>
        {formatCount(acknowledged)}
      </Figure>
    </Figures>
  );
}

function Summary({ of }: { readonly of: Subscription }): ReactNode {
  const { stuck, history, members } = of;
  const busiest = members
    .map((member, index) => ({ ...member, index }))
    .sort((a, b) => b.leased - a.leased);
  const cut = members.length > MEMBERS_LISTED;
  return (
    <>
      {/* Keyed, so that a dialog opened for one message never acts on the next. */}
      {stuck && <StuckMessage key={`${stuck.partition}:${stuck.offset}`} of={of} message={stuck} />}
      <LagCharts history={history} />
      <div className="panels pairs">
        <Panel
          title="Members"
          aside={
            cut && (
              <span className="quiet">
                The {MEMBERS_LISTED} busiest of {formatCount(members.length)}
              </span>
            )
          }
        >
          <Table
            label="Members"
            columns={MEMBER_COLUMNS}
            rows={
              cut ? busiest.slice(0, MEMBERS_LISTED) : busiest.sort((a, b) => a.index - b.index)
            }
            keyOf={({ index }) => index}
            empty={<Empty title="No members">Its messages wait until a consumer joins.</Empty>}
          />
        </Panel>
        <SubscriptionSettings of={of} />
      </div>
    </>
  );
}
