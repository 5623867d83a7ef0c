import type { DeadLetter, DeadLetterCauses, Subscription } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useResource } from "../api/resource.ts";
import { PREVIEW_BYTES } from "../messages/content.ts";
import { Glimpse, Viewer } from "../messages/viewer.tsx";
import { formatCount } from "../ui/format.ts";
import { formatPlace } from "../ui/links.tsx";
import { Loaded } from "../ui/page.tsx";
import { CursorPager, useCursorQuery } from "../ui/pager.tsx";
import { Button, Empty, Panel } from "../ui/parts.tsx";
import { type Column, Opener, Table } from "../ui/table.tsx";
import { Clipped, Count, Time } from "../ui/text.tsx";
import { useView } from "../ui/use-view.ts";
import { Remedies } from "./remedies.tsx";
import { paramOf, subscriptionApi } from "./routes.ts";
import { ErrorText } from "./states.tsx";

type Cause = DeadLetterCauses["causes"][number];

const route = subscriptionApi["dead-letters"];
const REASONS = { exhausted: "Out of retries", rejected: "Rejected", expired: "Expired" };

interface Props {
  readonly of: Subscription;
}

export function DeadLetters({ of }: Props): ReactNode {
  if (of.deadLetters === 0) {
    return (
      <div className="panel">
        <Empty title="No dead letters">
          A message that runs out of retries, or is rejected, is kept here until you redrive or
          discard it.
        </Empty>
      </div>
    );
  }
  return (
    <>
      <Causes of={of} />
      <Letters of={of} />
    </>
  );
}

function Causes({ of }: Props): ReactNode {
  const param = paramOf(of);
  // Counting reads every dead letter, so it is done again only when their number changes.
  const found = useResource(
    ["causes", param, of.deadLetters],
    (options) => route.causes.$get({ param }, options),
    { once: true },
  );
  const columns: Column<Cause>[] = [
    {
      name: "Error",
      kind: "fill",
      cell: ({ reason, error }) => (
        <Link to={`?${new URLSearchParams({ reason, error }).toString()}`}>
          <Clipped>{error || "No error was given"}</Clipped>
        </Link>
      ),
    },
    { name: "Reason", cell: ({ reason }) => REASONS[reason] },
    { name: "Count", kind: "number", cell: ({ count }) => formatCount(count) },
    {
      name: "Actions",
      kind: "actions",
      cell: ({ reason, error }) => <Remedies of={of} choice={{ reason, error }} />,
    },
  ];
  return (
    <Panel
      title="By error"
      aside={
        <div className="controls">
          <Remedies of={of} choice={{}} all />
        </div>
      }
    >
      <Loaded from={found}>
        {({ causes, others }) => (
          <>
            <Table
              label="Causes"
              columns={columns}
              rows={causes}
              keyOf={({ reason, error }) => reason + error}
            />
            {others > 0 && <p className="quiet">And {formatCount(others)} with other errors.</p>}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Letters({ of }: Props): ReactNode {
  const view = useView();
  const reason = view.oneOf("reason", ["", "exhausted", "rejected", "expired"]) || undefined;
  const filter = { reason, error: view.get("error") };
  const request = {
    param: paramOf(of),
    query: { ...filter, previewBytes: PREVIEW_BYTES, ...useCursorQuery(25) },
  };
  const page = useResource(
    ["dead-letters", request, of.deadLetters],
    (options) => route.$get(request, options),
    { once: true },
  );
  const isOpen = ({ message }: DeadLetter): boolean => formatPlace(message) === view.get("open");
  const columns: Column<DeadLetter>[] = [
    {
      name: "Message",
      cell: (letter) => (
        <Opener
          open={isOpen(letter)}
          onToggle={() => view.toggle("open", formatPlace(letter.message))}
        >
          {formatPlace(letter.message)}
        </Opener>
      ),
    },
    { name: "Key", cell: ({ message }) => <Glimpse of={message.key} /> },
    {
      name: "Error",
      kind: "fill",
      cell: ({ error, reason: why }) => <Clipped>{error || REASONS[why]}</Clipped>,
    },
    { name: "Attempts", kind: "number", cell: ({ attempts }) => <Count value={attempts} /> },
    { name: "Died", kind: "number", cell: ({ diedAt }) => <Time at={diedAt} /> },
    {
      name: "Actions",
      kind: "actions",
      cell: ({ message }) => (
        <Remedies of={of} choice={{ partition: message.partition, offset: message.offset }} />
      ),
    },
  ];
  const filtered = Object.values(filter).some(Boolean);
  const clear = (): void => view.set({ reason: undefined, error: undefined });
  return (
    <Panel
      title={filtered ? "Chosen dead letters" : "Dead letters"}
      aside={filtered && <Button onPress={clear}>Show all</Button>}
    >
      <Loaded from={page}>
        {({ deadLetters, cursor }) => (
          <>
            <Table
              label="Dead letters"
              columns={columns}
              rows={deadLetters}
              keyOf={({ message }) => message.id}
              detail={(letter) =>
                isOpen(letter) && (
                  <div className="stack">
                    {letter.error && <ErrorText>{letter.error}</ErrorText>}
                    <Viewer of={letter.message} />
                  </div>
                )
              }
              empty={<Empty title={cursor ? "None on this page" : "None matches"} />}
            />
            <CursorPager next={cursor} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
