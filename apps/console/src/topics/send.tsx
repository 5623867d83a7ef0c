import type { TopicSummary } from "@varve/server/api";
import type { ReactNode } from "react";
import { api, ask, inPath } from "../api/client.ts";
import { Action } from "../ui/action.tsx";
import { Input, Row, TextArea, type Values } from "../ui/fields.tsx";
import { formatAge } from "../ui/format.ts";
import { duration } from "../ui/units.ts";

export function SendMessage({ topic }: { readonly topic: TopicSummary }): ReactNode {
  const { name, partitions } = topic;
  const run = async (values: Values): Promise<string> => {
    const delay = values("delay").trim();
    const message = {
      value: values("value"),
      key: values("key") || undefined,
      headers: headersIn(values("headers")),
      tag: values("tag").trim() || undefined,
      partition: values("partition") ? Number(values("partition")) : undefined,
      delayMs: delay ? duration.parse(delay, "Delay") : undefined,
    };
    const request = { param: inPath({ topic: name }), json: { messages: [message] } };
    const [sent] = (await ask(api.topics[":topic"].messages.$post(request))).sent;
    return !sent || sent.scheduled
      ? `Scheduled for ${name}, in ${formatAge(message.delayMs ?? 0)}.`
      : `Stored in partition ${sent.partition} at offset ${sent.offset}.`;
  };
  return (
    <Action
      name="Send…"
      kind="primary"
      needs={{ produce: name }}
      title={`Send to ${name}`}
      verb="Send"
      run={run}
    >
      <Input label="Key" name="key" placeholder="None" />
      <TextArea label="Value" name="value" rows={6} hint="Stored as UTF-8, exactly as written." />
      <TextArea label="Headers" name="headers" rows={2} hint="One a line, as name: value." />
      <Row>
        <Input
          label="Partition"
          name="partition"
          type="number"
          min={0}
          max={partitions - 1}
          placeholder="By key"
        />
        <Input label="Tag" name="tag" placeholder="None" />
        <Input label="Delay" name="delay" placeholder="Such as 30m" />
      </Row>
    </Action>
  );
}

function headersIn(text: string): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (!line.trim()) continue;
    const colon = line.indexOf(":");
    const name = line.slice(0, Math.max(0, colon)).trim();
    if (!name) throw new Error(`Line ${index + 1} of Headers has no name; write name: value.`);
    if (headers.has(name)) throw new Error(`Headers has ${name} twice; give each name once.`);
    headers.set(name, line.slice(colon + 1).trim());
  }
  return Object.fromEntries(headers);
}
