import type { OffsetGroup } from "@varve/server/api";
import type { ReactNode } from "react";
import { formatCount } from "../ui/format.ts";
import { Empty, Panel } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Time } from "../ui/text.tsx";

const MEMBERS_LISTED = 100;

const COLUMNS: Column<OffsetGroup["members"][number]>[] = [
  {
    name: "Member",
    cell: ({ instanceId, clientId }) => <Clipped>{instanceId ?? (clientId || "Unnamed")}</Clipped>,
  },
  {
    name: "Kind",
    cell: ({ instanceId }) => (
      <span className="quiet">{instanceId === null ? "Dynamic" : "Static"}</span>
    ),
  },
  { name: "Host", cell: ({ host }) => host },
  {
    name: "Partitions",
    kind: "fill",
    cell: ({ partitions }) =>
      partitions.length > 0 ? (
        <Clipped>{partitions.join(", ")}</Clipped>
      ) : (
        <span className="quiet">none</span>
      ),
  },
  { name: "Joined", kind: "number", cell: ({ joinedAt }) => <Time at={joinedAt} relative /> },
];

/** The consumers of a Kafka group that read this topic, and which partitions each has. */
export function OffsetMembers({ of: { members } }: { readonly of: OffsetGroup }): ReactNode {
  return (
    <Panel
      title="Members"
      aside={
        members.length > MEMBERS_LISTED && (
          <span className="quiet">
            The first {MEMBERS_LISTED} of {formatCount(members.length)}
          </span>
        )
      }
    >
      <Table
        label="Members"
        columns={COLUMNS}
        rows={members.slice(0, MEMBERS_LISTED)}
        keyOf={({ memberId }) => memberId}
        empty={
          <Empty title="No members">
            Its consumers have stopped, or choose their partitions themselves.
          </Empty>
        }
      />
    </Panel>
  );
}
