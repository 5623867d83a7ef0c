import type { TopicSummary } from "@varve/server/api";
import type { ReactNode } from "react";
import { api, ask, inPath } from "../api/client.ts";
import { Action } from "../ui/action.tsx";
import { Input, Row, Select, type Values } from "../ui/fields.tsx";
import { counted, formatBytes } from "../ui/format.ts";
import { duration, size } from "../ui/units.ts";

type Retention = TopicSummary["retention"];

export function limitsOf({ ms, bytes, untilConsumed, compacts }: Retention): string[] {
  const limits = [
    compacts && "last per key",
    untilConsumed && "until consumed",
    ms !== null && duration.write(ms),
    bytes !== null && `${formatBytes(bytes)} a partition`,
  ].filter((limit) => limit !== false);
  return limits.length > 0 ? limits : ["for ever"];
}

export function describeRetention(retention: Retention): string {
  return limitsOf(retention).join(", ");
}

export function RetentionFields({ now }: { readonly now: Partial<Retention> }): ReactNode {
  const { ms = null, bytes = null, untilConsumed } = now;
  return (
    <>
      <Row>
        <Input
          label="Keep for"
          name="retention.ms"
          defaultValue={ms === null ? "" : duration.write(ms)}
          placeholder="No limit"
          hint="Such as 30m, 12h or 7d."
        />
        <Input
          label="Keep at most"
          name="retention.bytes"
          defaultValue={bytes === null ? "" : size.write(bytes)}
          placeholder="No limit"
          hint="In each partition, such as 10GiB."
        />
      </Row>
      <Select
        label="Once every group has consumed a message"
        name="retention.consumed"
        defaultValue={String(untilConsumed ?? false)}
        options={{ false: "Keep it, within those limits", true: "Remove it" }}
      />
    </>
  );
}

export function retentionIn(values: Values): Record<string, string> {
  const [ms, bytes] = [values("retention.ms").trim(), values("retention.bytes").trim()];
  return {
    "retention.ms": ms ? String(duration.parse(ms, "Keep for")) : "-1",
    "retention.bytes": bytes ? String(size.parse(bytes, "Keep at most")) : "-1",
    "retention.consumed": values("retention.consumed"),
  };
}

export function ChangeRetention({ topic }: { readonly topic: TopicSummary }): ReactNode {
  const { name, sizeBytes, partitions, retention } = topic;
  return (
    <Action
      name="Retention…"
      label={`Retention of ${name}`}
      title={`Retention of ${name}`}
      verb="Apply now"
      destructive
      run={async (values) => {
        const json = { config: retentionIn(values) };
        await ask(api.topics[":topic"].$patch({ param: inPath({ topic: name }), json }));
        await ask(api.storage.cleanup.$post());
        return `Changed the retention of ${name}, and cleaned up.`;
      }}
    >
      <p>
        It holds {formatBytes(sizeBytes)} in {counted(partitions, "partition")}. Messages beyond the
        new limits are <strong>removed for good, consumed or not</strong>.
        {retention.compacts && " The limits apply only if its cleanup.policy includes delete."}
      </p>
      <RetentionFields now={retention} />
    </Action>
  );
}
