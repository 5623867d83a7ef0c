import type { Connection } from "@varve/server/api";
import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { counted, formatBytes } from "../ui/format.ts";
import { Loaded, Page } from "../ui/page.tsx";
import { SkipPager, useSkip } from "../ui/pager.tsx";
import { Empty } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Time } from "../ui/text.tsx";

const PROTOCOLS = { kafka: "Kafka", stomp: "STOMP", "stomp-websocket": "STOMP, WebSocket" };

const COLUMNS: Column<Connection>[] = [
  { name: "Address", cell: ({ address }) => <code>{address}</code> },
  {
    name: "Client",
    kind: "fill",
    cell: ({ clientId }) => clientId && <Clipped>{clientId}</Clipped>,
  },
  { name: "User", cell: ({ user }) => user ?? <span className="quiet">anonymous</span> },
  { name: "Protocol", cell: ({ protocol }) => PROTOCOLS[protocol] },
  { name: "Transport", cell: ({ tls }) => (tls ? "TLS" : "Plain") },
  { name: "In", kind: "number", cell: ({ bytesIn }) => formatBytes(bytesIn) },
  { name: "Out", kind: "number", cell: ({ bytesOut }) => formatBytes(bytesOut) },
  {
    name: "Connected",
    kind: "number",
    cell: ({ connectedAt }) => <Time at={connectedAt} relative />,
  },
];

export function ConnectionsPage(): ReactNode {
  const query = useSkip();
  const page = useResource(["connections", query], (options) =>
    api.connections.$get({ query }, options),
  );
  return (
    <Page
      title="Connections"
      trail={[{ label: "Overview", to: "/" }]}
      live={page}
      subtitle={page.value && counted(page.value.total, "connection")}
    >
      <Loaded from={page}>
        {({ connections, total }) => (
          <div className="panel">
            <Table
              label="Connections"
              columns={COLUMNS}
              rows={connections}
              keyOf={({ address }) => address}
              empty={
                <Empty title="No client is connected">
                  Kafka, SDK and STOMP clients show here.
                </Empty>
              }
            />
            <SkipPager total={total} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
