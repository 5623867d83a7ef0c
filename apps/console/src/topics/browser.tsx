import type { Topic } from "@varve/server/api";
import type { ReactNode } from "react";
import { refresh } from "../api/cache.ts";
import { api, inPath } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { PREVIEW_BYTES } from "../messages/content.ts";
import { Input, Switch, valuesOf } from "../ui/fields.tsx";
import { formatClock, formatDay } from "../ui/format.ts";
import { Loaded } from "../ui/page.tsx";
import { Pager } from "../ui/pager.tsx";
import { Button, Empty } from "../ui/parts.tsx";
import { useView } from "../ui/use-view.ts";
import { ExportMessages } from "./export.tsx";
import { MessageTable } from "./message-table.tsx";
import { PartitionPicker } from "./partition-picker.tsx";

const STARTS = { newest: "Newest", oldest: "Oldest", offset: "Offset", time: "Time" };
const ROWS = 25;

/** `?from=` says where to start, and `?at=` gives its offset or time. The page keeps still. */
export function Browser({ topic }: { readonly topic: Topic }): ReactNode {
  const view = useView();
  const from = view.oneOf("from", ["newest", "oldest", "offset", "time"]);
  const at = view.get("at");
  const query = {
    // An offset means something only within a partition.
    partition: view.get("partition") ?? (from === "offset" ? "0" : undefined),
    from: from === "newest" ? from : ("oldest" as const),
    offset: from === "offset" ? at : undefined,
    time: from === "time" ? at : undefined,
    cursor: view.get("cursor"),
    limit: ROWS,
    previewBytes: PREVIEW_BYTES,
  };
  const request = { param: inPath({ topic: topic.name }), query };
  const page = useResource(
    ["messages", request],
    (options) => api.topics[":topic"].messages.$get(request, options),
    { once: true },
  );
  const descending = from === "newest";

  return (
    <div className="panel">
      <header>
        <div className="controls">
          <PartitionPicker count={topic.partitions} all={from !== "offset"} />
          <Switch
            label="Start from"
            options={STARTS}
            value={from}
            onChange={(start) => view.set({ from: start, at: undefined })}
          />
          {(from === "offset" || from === "time") && <Start key={from + at} kind={from} at={at} />}
        </div>
        <div className="controls">
          <Button onPress={() => void refresh()}>Refresh</Button>
          <ExportMessages topic={topic} partition={query.partition} />
        </div>
      </header>
      <Loaded from={page}>
        {({ messages, older, newer, partitions }) => (
          <>
            {query.partition === undefined && partitions < topic.partitions && (
              <p className="quiet">
                These are of the first {partitions} partitions. Choose another to see it.
              </p>
            )}
            <MessageTable
              messages={descending ? messages.toReversed() : messages}
              open={view.get("open")}
              onToggle={(place) => view.toggle("open", place)}
              outdated={page.outdated}
              empty={
                <Empty title={at || query.cursor ? "No messages from there on" : "No messages"}>
                  Browsing only reads: it never consumes, or moves a group.
                </Empty>
              }
            />
            {descending ? (
              <Pager back={newer} forth={older} labels={["Newer", "Older"]} />
            ) : (
              <Pager back={older} forth={newer} labels={["Older", "Newer"]} />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Start({
  kind,
  at,
}: {
  readonly kind: "offset" | "time";
  readonly at?: string;
}): ReactNode {
  const view = useView();
  const local = at && `${formatDay(Number(at))}T${formatClock(Number(at))}`;
  return (
    <form
      className="controls"
      onSubmit={(event) => {
        event.preventDefault();
        const typed = valuesOf(event.currentTarget)("at");
        view.set({ at: kind === "offset" ? typed : String(new Date(typed).getTime()) });
      }}
    >
      {kind === "offset" ? (
        <Input label="From" name="at" type="number" min={0} defaultValue={at} required />
      ) : (
        <Input
          label="From"
          name="at"
          type="datetime-local"
          step={1}
          defaultValue={local}
          required
        />
      )}
      <Button>Go</Button>
    </form>
  );
}
