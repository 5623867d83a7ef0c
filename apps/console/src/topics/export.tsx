import type { Topic } from "@varve/server/api";
import type { ReactNode } from "react";
import { api, inPath } from "../api/client.ts";
import { Action } from "../ui/action.tsx";
import { Input, Row, type Values } from "../ui/fields.tsx";

export function ExportMessages(props: {
  readonly topic: Topic;
  readonly partition?: string;
}): ReactNode {
  const { name, partitions } = props.topic;
  const run = (values: Values): Promise<string> => {
    const timeOf = (field: string): number | undefined =>
      values(field) ? new Date(values(field)).getTime() : undefined;
    const query = {
      partition: values("partition") || undefined,
      limit: values("limit") || undefined,
      since: timeOf("since"),
      until: timeOf("until"),
    };
    // The browser writes the file as it comes, so none is too large for the page.
    const link = document.createElement("a");
    link.href = api.topics[":topic"].messages.export.$url({
      param: inPath({ topic: name }),
      query,
    }).href;
    link.download = "";
    link.click();
    return Promise.resolve(`The browser is downloading ${name}.ndjson.`);
  };
  return (
    <Action name="Export…" needs="nothing" title={`Export ${name}`} verb="Download" run={run}>
      <p>
        Whole messages, as one JSON object a line, partition after partition. Nothing is consumed.
      </p>
      <Row>
        <Input label="Since" name="since" type="datetime-local" step={1} />
        <Input label="Until" name="until" type="datetime-local" step={1} />
      </Row>
      <Row>
        <Input
          label="Partition"
          name="partition"
          type="number"
          min={0}
          max={partitions - 1}
          defaultValue={props.partition}
          placeholder="All"
        />
        <Input label="At most" name="limit" type="number" min={1} placeholder="No limit" />
      </Row>
    </Action>
  );
}
