import type { Timer } from "@varve/server/api";
import type { ReactNode } from "react";
import { api, ask, inPath } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { useSession } from "../api/session.ts";
import { Glimpse, Viewer } from "../messages/viewer.tsx";
import { Action } from "../ui/action.tsx";
import { Input, valuesOf } from "../ui/fields.tsx";
import { counted } from "../ui/format.ts";
import { TopicLink } from "../ui/links.tsx";
import { Loaded, Page } from "../ui/page.tsx";
import { CursorPager, useCursorQuery } from "../ui/pager.tsx";
import { Button, Empty, Notice } from "../ui/parts.tsx";
import { type Column, Opener, Table } from "../ui/table.tsx";
import { Clipped, Time } from "../ui/text.tsx";
import { duration } from "../ui/units.ts";
import { useView } from "../ui/use-view.ts";

const TOO_LATE = {
  "already-fired": "It has fired already.",
  "not-found": "It is no longer waiting: it has fired, or was cancelled.",
};

export function TimersPage(): ReactNode {
  const view = useView();
  const query = { topic: view.get("topic"), ...useCursorQuery(25) };
  const page = useResource(["timers", query], (options) => api.timers.$get({ query }, options));
  const leapt = useResource(
    ["attention"],
    (options) => api.overview.$get({ query: { after: Number.MAX_SAFE_INTEGER } }, options),
    { enabled: useSession()?.may.observe === true },
  ).value?.attention.find(({ kind }) => kind === "clock-leap");
  return (
    <Page
      title="Timers"
      live={page}
      subtitle={
        page.value &&
        `${counted(page.value.total, "message")} waiting${query.topic ? ` for ${query.topic}` : ""}, the soonest first`
      }
    >
      {page.value?.paused && (
        <Notice tone="warn" title="Timers are paused" action={<Resume />}>
          The log was restored from a backup, so some of these may have fired before. Cancel those,
          then resume.
        </Notice>
      )}
      {leapt && (
        <Notice tone="warn" title="The clock has leapt" action={<Resume />}>
          {leapt.message}
        </Notice>
      )}
      <div className="panel">
        <header>
          <form
            className="controls"
            onSubmit={(event) => {
              event.preventDefault();
              view.set({ topic: valuesOf(event.currentTarget)("topic").trim() });
            }}
          >
            <Input
              key={query.topic}
              label="Topic"
              name="topic"
              placeholder="All"
              defaultValue={query.topic}
            />
            <Button>Show</Button>
          </form>
        </header>
        <Loaded from={page}>
          {({ timers, cursor }) => (
            <>
              <TimerTable timers={timers} />
              <CursorPager next={cursor} />
            </>
          )}
        </Loaded>
      </div>
    </Page>
  );
}

function Resume(): ReactNode {
  return (
    <Action
      name="Resume…"
      title="Resume the timers?"
      verb="Resume"
      run={async () => {
        await ask(api.timers.resume.$post());
        return "The timers run again.";
      }}
    >
      <p>Every timer that is due by the clock as it now stands fires at once.</p>
    </Action>
  );
}

export function TimerTable({ timers }: { readonly timers: readonly Timer[] }): ReactNode {
  const view = useView();
  const isOpen = ({ handle }: Timer): boolean => handle === view.get("open");
  const columns: Column<Timer>[] = [
    {
      name: "Due",
      cell: (timer) => (
        <Opener open={isOpen(timer)} onToggle={() => view.toggle("open", timer.handle)}>
          <Time at={timer.dueAt} relative />
        </Opener>
      ),
    },
    { name: "Topic", cell: ({ topic }) => <TopicLink topic={topic} /> },
    { name: "Timer id", cell: ({ timerId }) => timerId && <Clipped>{timerId}</Clipped> },
    { name: "Key", cell: ({ key }) => <Glimpse of={key} /> },
    { name: "Value", kind: "fill", cell: ({ value }) => <Glimpse of={value} /> },
    { name: "Repeats", cell: (timer) => <Clipped>{repeatsOf(timer) ?? "no"}</Clipped> },
    { name: "Actions", kind: "actions", cell: (timer) => <TimerActions timer={timer} /> },
  ];
  return (
    <Table
      label="Timers"
      columns={columns}
      rows={timers}
      keyOf={({ handle }) => handle}
      detail={(timer) =>
        isOpen(timer) && (
          <Viewer of={timer}>
            <span>
              Scheduled at <Time at={timer.scheduledAt} />, due at <Time at={timer.dueAt} />
            </span>
          </Viewer>
        )
      }
      empty={
        <Empty title="No timers">
          A message that is sent with a delay waits here until it is due.
        </Empty>
      }
    />
  );
}

function repeatsOf({ everyMs, cron, timeZone, times }: Timer): string | undefined {
  const rule =
    everyMs === null
      ? cron && [cron, timeZone].join(" ").trim()
      : `every ${duration.write(everyMs)}`;
  if (!rule) return undefined;
  return times === null ? rule : `${rule}, ${times} left`;
}

function TimerActions({ timer }: { readonly timer: Timer }): ReactNode {
  const { topic, handle, dueAt } = timer;
  const route = api.topics[":topic"].timers;
  const request = { param: inPath({ topic }), json: { handle } };
  const repeats = repeatsOf(timer) !== undefined;
  return (
    <>
      <Action
        name="Fire now…"
        title="Deliver this message now?"
        verb="Fire"
        run={async () => {
          const { outcome } = await ask(route.fire.$post(request));
          if (outcome !== "fired") throw new Error(TOO_LATE[outcome]);
          return `Delivered it to ${topic}.`;
        }}
      >
        <p>
          It goes to {topic} now, and not <Time at={dueAt} relative />.
          {repeats && " The timer goes on with the run after this one."}
        </p>
        <div className="well">
          <Glimpse of={timer.value} />
        </div>
      </Action>
      <Action
        name="Cancel…"
        kind="danger"
        title="Cancel this timer?"
        verb="Cancel the timer"
        destructive
        run={async () => {
          const { outcome } = await ask(route.cancel.$post(request));
          if (outcome !== "cancelled") throw new Error(TOO_LATE[outcome]);
          return "Cancelled the timer.";
        }}
      >
        <p>
          Its message never reaches {topic}
          {repeats && ", in this run or any later one"}. This cannot be undone.
        </p>
        <div className="well">
          <Glimpse of={timer.value} />
        </div>
      </Action>
    </>
  );
}
