import type { Parked, Story } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { type MessageState, StateBadge } from "../groups/states.tsx";
import { counted } from "../ui/format.ts";
import { GroupLink, formatPlace, urlOf } from "../ui/links.tsx";
import { Badge, Panel } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped } from "../ui/text.tsx";

const GRAVEST_FIRST: readonly MessageState[] = [
  "dead",
  "retrying",
  "blocked",
  "held",
  "leased",
  "ready",
  "waiting",
];
const ROWS = 6;

type Row = Story["groups"][number] & Pick<Story, "message">;

const COLUMNS: Column<Row>[] = [
  {
    name: "Message",
    cell: ({ message }) => (
      <Link to={urlOf.message(message.topic, message)}>
        <Clipped>{`${message.topic} ${formatPlace(message)}`}</Clipped>
      </Link>
    ),
  },
  { name: "Group", cell: (row) => <GroupLink to={{ ...row, topic: row.message.topic }} /> },
  { name: "State", cell: ({ state }) => <StateBadge state={state} /> },
  { name: "Last error", kind: "fill", cell: ({ error }) => error && <Clipped>{error}</Clipped> },
];

interface Props {
  readonly hits: readonly Story[];
  readonly parked: Parked | undefined;
  /** There are other pages of hits. */
  readonly partial: boolean;
}

/** The answer to "where did it go?", ahead of the stories that it is drawn from. */
export function Unfinished({ hits, parked, partial }: Props): ReactNode {
  const fates = hits.flatMap(({ message, groups }) => groups.map((fate) => ({ ...fate, message })));
  const rows = GRAVEST_FIRST.flatMap((state) => fates.filter((fate) => fate.state === state));
  const counts = {
    "stored message": hits.length,
    timer: parked?.timers.length ?? 0,
    "half message": parked?.halfMessages.length ?? 0,
    "other dead letter": parked?.deadLetters.length ?? 0,
  };
  const found = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => counted(count, noun));
  return (
    <Panel
      title="Not finished"
      aside={
        <span className="quiet">
          {partial ? "On this page" : "Found"}: {found.join(", ")}
        </span>
      }
    >
      <Table
        label="Not finished"
        columns={COLUMNS}
        rows={rows.slice(0, ROWS)}
        keyOf={({ message, kind, group }) => `${message.id} ${kind} ${group}`}
        empty={
          fates.length > 0 ? (
            <p>
              <Badge tone="good">None</Badge> No group has anything left to do with these stored
              messages.
            </p>
          ) : (
            <p>No group reads these messages’ topics.</p>
          )
        }
      />
      {rows.length > ROWS && <p className="quiet">And {rows.length - ROWS} more, below.</p>}
    </Panel>
  );
}
