import type { KafkaTransaction } from "@varve/server/api";
import type { ReactNode } from "react";
import { api, ask, inPath } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { Action } from "../ui/action.tsx";
import { formatAge } from "../ui/format.ts";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Count } from "../ui/text.tsx";

const route = api["kafka-transactions"];

const COLUMNS: Column<KafkaTransaction>[] = [
  { name: "Kafka producer", cell: ({ transactionalId }) => <Clipped>{transactionalId}</Clipped> },
  { name: "To", kind: "fill", cell: ({ topics }) => <Clipped>{topics.join(", ")}</Clipped> },
  { name: "Partitions", kind: "number", cell: ({ partitions }) => <Count value={partitions} /> },
  { name: "Holds back", kind: "number", cell: ({ heldBack }) => <Count value={heldBack} /> },
  { name: "Age", kind: "number", cell: ({ ageMs }) => formatAge(ageMs) },
  { name: "Time-out", kind: "number", cell: ({ timeoutMs }) => formatAge(timeoutMs) },
  { name: "Actions", kind: "actions", cell: (open) => <Abort of={open} /> },
];

/** Nothing while none is open, or for a user who may not see the whole broker. */
export function KafkaTransactions(): ReactNode {
  const { value } = useResource(["kafka-transactions"], (options) =>
    route.$get({ query: {} }, options),
  );
  if (!value?.transactions.length) return null;
  return (
    <div className="panel">
      <Table
        label="Open Kafka transactions"
        columns={COLUMNS}
        rows={value.transactions}
        keyOf={({ transactionalId }) => transactionalId}
      />
    </div>
  );
}

function Abort({ of: { transactionalId } }: { readonly of: KafkaTransaction }): ReactNode {
  return (
    <Action
      name="Abort…"
      kind="danger"
      title={`Abort the transaction of ${transactionalId}?`}
      verb="Abort"
      destructive
      run={async () => {
        await ask(route[":transactionalId"].abort.$post({ param: inPath({ transactionalId }) }));
        return `Aborted the transaction of ${transactionalId}.`;
      }}
    >
      <p>
        Its messages stay hidden, and readers go on past them. Its producer is fenced, and has to
        start again.
      </p>
    </Action>
  );
}
