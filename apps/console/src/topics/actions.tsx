import type { TopicSummary } from "@varve/server/api";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { api, ask, inPath } from "../api/client.ts";
import { Action } from "../ui/action.tsx";
import { Input, Row, Select } from "../ui/fields.tsx";
import { counted, formatBytes } from "../ui/format.ts";
import { urlOf } from "../ui/links.tsx";
import { duration } from "../ui/units.ts";
import { RetentionFields, retentionIn } from "./retention.tsx";

interface Props {
  readonly topic: TopicSummary;
}

export function CreateTopic(): ReactNode {
  const navigate = useNavigate();
  return (
    <Action
      name="New topic"
      kind="primary"
      title="New topic"
      verb="Create"
      run={async (values) => {
        const name = values("name").trim();
        const config = { ...retentionIn(values), "cleanup.policy": values("policy") };
        const partitions = Number(values("partitions"));
        await ask(api.topics.$post({ json: { name, partitions, config } }));
        void navigate(urlOf.topic(name));
        return `Created ${name}.`;
      }}
    >
      <Input label="Name" name="name" required hint="Letters, digits, “.”, “_” and “-”." />
      <Row>
        <Input
          label="Partitions"
          name="partitions"
          type="number"
          min={1}
          defaultValue={1}
          required
        />
        <Select
          label="Clean up by"
          name="policy"
          options={{
            delete: "The limits below",
            compact: "Keeping the last per key",
            "compact,delete": "Both",
          }}
        />
      </Row>
      <RetentionFields now={{ ms: duration.parse("7d", "") }} />
    </Action>
  );
}

export function AddPartitions({ topic: { name, partitions } }: Props): ReactNode {
  return (
    <Action
      name="Add partitions…"
      title={`Add partitions to ${name}`}
      verb="Add"
      run={async (values) => {
        const json = { partitions: Number(values("partitions")) };
        await ask(api.topics[":topic"].$patch({ param: inPath({ topic: name }), json }));
        return `${name} now has ${counted(json.partitions, "partition")}.`;
      }}
    >
      <p>
        A partition cannot be removed again. A key’s later messages may land in another partition
        than its earlier ones, and so be consumed before them.
      </p>
      <Input
        label="New total"
        name="partitions"
        type="number"
        min={partitions + 1}
        defaultValue={partitions + 1}
        required
      />
    </Action>
  );
}

export function PurgeTopic({ topic: { name, messages, sizeBytes } }: Props): ReactNode {
  return (
    <Action
      name="Purge…"
      label={`Purge ${name}`}
      kind="danger"
      title={`Purge ${name}?`}
      verb="Purge"
      destructive
      confirmWith={name}
      run={async () => {
        await ask(api.topics[":topic"].purge.$post({ param: inPath({ topic: name }) }));
        return `Purged ${name}. Its space is freed at the next cleanup.`;
      }}
    >
      <p>
        This discards its <strong>{counted(messages, "message")}</strong> ({formatBytes(sizeBytes)}
        ), consumed or not, and cannot be undone. The topic and its groups stay, and offsets go on
        from where they are.
      </p>
    </Action>
  );
}

export function DeleteTopic({ topic: { name, messages, groups } }: Props): ReactNode {
  const navigate = useNavigate();
  return (
    <Action
      name="Delete…"
      label={`Delete ${name}`}
      kind="danger"
      title={`Delete ${name}?`}
      verb="Delete"
      destructive
      confirmWith={name}
      run={async () => {
        await ask(api.topics[":topic"].$delete({ param: inPath({ topic: name }) }));
        void navigate("/topics");
        return `Deleted ${name}.`;
      }}
    >
      <p>
        This discards the topic with its <strong>{counted(messages, "message")}</strong>, its{" "}
        {counted(groups, "group")}, their dead letters and its timers, and cannot be undone.
      </p>
    </Action>
  );
}
