import type { Subscription } from "@varve/server/api";
import type { ReactNode } from "react";
import { ask } from "../api/client.ts";
import { Action } from "../ui/action.tsx";
import { Input, Row, Select } from "../ui/fields.tsx";
import { formatCount } from "../ui/format.ts";
import { Fact, Facts, Panel } from "../ui/parts.tsx";
import { visible } from "../ui/text.tsx";
import { duration } from "../ui/units.ts";
import { paramOf, subscriptionApi } from "./routes.ts";

const ORDERS = { none: "None", key: "By key", partition: "By partition" };
const EXPIRIES = { drop: "Dropped", "dead-letter": "Made dead letters" };

interface Props {
  readonly of: Subscription;
}

export function SubscriptionSettings({ of }: Props): ReactNode {
  const { ordered, filter, retries, backoffMs, expired, maxPending } = of.settings;
  return (
    <Panel title="Settings" aside={<Change of={of} />}>
      <Facts>
        <Fact name="Order">{ORDERS[ordered]}</Fact>
        {filter.tags && <Fact name="Tags">{visible(filter.tags.join(", "))}</Fact>}
        {filter.selector && (
          <Fact name="Selector">
            <code>{visible(filter.selector)}</code>
          </Fact>
        )}
        <Fact name="Retries">{formatCount(retries)}</Fact>
        <Fact name="Back-off">{writeAll(backoffMs)}</Fact>
        <Fact name="Expired messages">{EXPIRIES[expired]}</Fact>
        <Fact name="Most pending in a partition">{formatCount(maxPending)}</Fact>
      </Facts>
    </Panel>
  );
}

function writeAll(delays: readonly number[]): string {
  return delays.map((ms) => duration.write(ms)).join(" ");
}

/** The order and the filter are left to its consumers, which could not join after a change here. */
function Change({ of }: Props): ReactNode {
  const { retries, backoffMs, expired, maxPending } = of.settings;
  return (
    <Action
      name="Change…"
      title={`Settings of ${of.group}`}
      verb="Save"
      run={async (values) => {
        const json = {
          retries: Number(values("retries")),
          backoffMs: values("backoff")
            .split(/[\s,]+/)
            .filter(Boolean)
            .map((text) => duration.parse(text, "Back-off")),
          expired: values("expired") === "drop" ? ("drop" as const) : ("dead-letter" as const),
          maxPending: Number(values("maxPending")),
        };
        await ask(subscriptionApi.$patch({ param: paramOf(of), json }));
        return `Saved the settings of ${of.group}.`;
      }}
    >
      <p>A consumer that joins with settings of its own replaces these.</p>
      <Row>
        <Input
          label="Retries"
          name="retries"
          type="number"
          min={0}
          defaultValue={retries}
          required
        />
        <Input
          label="Most pending"
          name="maxPending"
          type="number"
          min={1}
          defaultValue={maxPending}
          required
        />
      </Row>
      <Input
        label="Back-off"
        name="backoff"
        defaultValue={writeAll(backoffMs)}
        required
        hint="The wait before each retry. The last stands for all after it."
      />
      <Select label="Expired messages" name="expired" defaultValue={expired} options={EXPIRIES} />
    </Action>
  );
}
