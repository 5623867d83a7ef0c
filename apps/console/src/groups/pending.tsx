import type { PendingMessage, Subscription } from "@varve/server/api";
import type { ReactNode } from "react";
import { api, ask, inPath } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { Glimpse } from "../messages/viewer.tsx";
import { Action, QuickAction } from "../ui/action.tsx";
import { counted } from "../ui/format.ts";
import { MessageLink, formatPlace } from "../ui/links.tsx";
import { Loaded } from "../ui/page.tsx";
import { CursorPager, useCursorQuery } from "../ui/pager.tsx";
import { Empty, Fact, Facts, Panel } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Clipped, Count, Time, visible } from "../ui/text.tsx";
import { paramOf, subscriptionApi } from "./routes.ts";
import { ErrorText, StateBadge, isStuck } from "./states.tsx";

interface Props {
  readonly of: Subscription;
}

interface MessageProps extends Props {
  readonly message: PendingMessage;
}

/** The two ways to get a group past a message. */
function Interventions({ of, message }: MessageProps): ReactNode {
  const place = formatPlace(message);
  const { partition, offset } = message;
  const intervene = (action: "retry" | "dead-letter"): Promise<unknown> =>
    ask(subscriptionApi.pending.$post({ param: paramOf(of), json: { partition, offset, action } }));
  return (
    <>
      {message.state === "retrying" && (
        <QuickAction
          name="Retry now"
          label={`Retry now: ${place}`}
          run={async () => {
            await intervene("retry");
            return `${place} is ready for its next attempt.`;
          }}
        />
      )}
      <Action
        name="Set aside…"
        label={`Set aside ${place}`}
        title={`Set ${place} aside?`}
        verb="Set aside"
        run={async () => {
          await intervene("dead-letter");
          return `${place} is now a dead letter of ${of.group}.`;
        }}
      >
        <p>
          It becomes a dead letter of {visible(of.group)}, and the messages that wait behind it go
          ahead of it. Nothing is lost: redrive it once its cause is mended.
        </p>
      </Action>
    </>
  );
}

export function StuckMessage({ of, message }: MessageProps): ReactNode {
  const { topic, blocked, settings } = of;
  const { state, attempts, until, lastError } = message;
  const param = inPath({
    topic,
    partition: String(message.partition),
    offset: String(message.offset),
  });
  const stored = useResource(
    ["stuck", param],
    (options) =>
      api.topics[":topic"].partitions[":partition"].messages[":offset"].$get({ param }, options),
    { once: true },
  );
  const contents = stored.outdated ? undefined : stored.value?.message;
  return (
    <Panel
      title={isStuck(message) ? "Stuck message" : "Failing message"}
      tone="warn"
      aside={
        <div className="controls">
          <Interventions of={of} message={message} />
        </div>
      }
    >
      <div className="split">
        <div className="stack">
          <div>
            <MessageLink topic={topic} place={message} /> has failed {counted(attempts, "time")},
            and would be dead after {counted(settings.retries + 1, "attempt")}.
            {blocked > 0 &&
              ` The group has ${counted(blocked, "message")} blocked, to keep their order.`}
            {lastError && <ErrorText>{lastError}</ErrorText>}
          </div>
          {contents && (
            <div className="well">
              <Glimpse of={contents.value} />
            </div>
          )}
        </div>
        <Facts>
          <Fact name="Key">{contents && <Glimpse of={contents.key} />}</Fact>
          <Fact name="State">
            <StateBadge state={state} />
          </Fact>
          {until !== null && (
            <Fact name={state === "retrying" ? "Next attempt" : "Lease ends"}>
              <Time at={until} relative />
            </Fact>
          )}
        </Facts>
      </div>
    </Panel>
  );
}

export function Pending({ of }: Props): ReactNode {
  const request = { param: paramOf(of), query: useCursorQuery() };
  const page = useResource(["pending", request], (options) =>
    subscriptionApi.pending.$get(request, options),
  );
  const columns: Column<PendingMessage>[] = [
    { name: "Message", cell: (place) => <MessageLink topic={of.topic} place={place} /> },
    { name: "State", cell: ({ state }) => <StateBadge state={state} /> },
    { name: "Member", cell: ({ member }) => member && <Clipped>{member}</Clipped> },
    {
      name: "Last error",
      kind: "fill",
      cell: ({ lastError }) => lastError && <Clipped>{lastError}</Clipped>,
    },
    { name: "Failures", kind: "number", cell: ({ attempts }) => <Count value={attempts} /> },
    {
      name: "Until",
      kind: "number",
      cell: ({ until }) => until !== null && <Time at={until} relative />,
    },
    {
      name: "Actions",
      kind: "actions",
      cell: (message) => message.state !== "held" && <Interventions of={of} message={message} />,
    },
  ];
  return (
    <Panel title="Leases and retries">
      <Loaded from={page}>
        {({ pending, cursor }) => (
          <>
            <Table
              label="Pending messages"
              columns={columns}
              rows={pending}
              keyOf={formatPlace}
              empty={
                <Empty title="Nothing is pending">
                  Messages show here from their first lease until they are finished.
                </Empty>
              }
            />
            <CursorPager next={cursor} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
