import type { Message, TailEvent, Topic } from "@varve/server/api";
import { type ReactNode, useMemo, useState } from "react";
import { api, inPath } from "../api/client.ts";
import { type Feed, useLive } from "../api/live.ts";
import { formatCount } from "../ui/format.ts";
import { Loaded } from "../ui/page.tsx";
import { Button, Empty } from "../ui/parts.tsx";
import { useView } from "../ui/use-view.ts";
import { MessageTable } from "./message-table.tsx";
import { PartitionPicker } from "./partition-picker.tsx";

const KEPT = 25;
/** As many as the server follows at once. */
const PARTITIONS_MERGED = 64;

interface Arrivals {
  /** The newest first. */
  readonly messages: readonly Message[];
  readonly count: number;
  readonly skipped: number;
}

function feedOf(topic: string, partition: string | undefined): Feed<TailEvent, Arrivals> {
  const request = { param: inPath({ topic }), query: { partition, limit: KEPT } };
  return {
    open: (signal) => api.topics[":topic"].messages.events.$get(request, { init: { signal } }),
    fold: ({ messages, count, skipped } = { messages: [], count: 0, skipped: 0 }, event) => ({
      messages: [...event.messages.toReversed(), ...messages].slice(0, KEPT),
      count: count + event.messages.length + event.skipped,
      skipped: skipped + event.skipped,
    }),
  };
}

export function Tail({ topic }: { readonly topic: Topic }): ReactNode {
  const partition = useView().get("partition");
  const live = useLive(useMemo(() => feedOf(topic.name, partition), [topic.name, partition]));
  const [held, hold] = useState<{ messages: readonly Message[]; open?: string }>();
  const arrivals = live.value;
  return (
    <div className="panel">
      <header>
        <div className="controls">
          <PartitionPicker count={topic.partitions} all />
          <Button onPress={() => hold(held ? undefined : { messages: arrivals?.messages ?? [] })}>
            {held ? "Resume" : "Pause"}
          </Button>
        </div>
        {arrivals && (
          <span className="quiet">
            {formatCount(arrivals.count)} arrived
            {arrivals.skipped > 0 && `, ${formatCount(arrivals.skipped)} too fast to show`}
            {!partition &&
              topic.partitions > PARTITIONS_MERGED &&
              `, in the first ${PARTITIONS_MERGED} partitions`}
            {live.connection.status === "lost" && ". The tail is disconnected"}
          </span>
        )}
      </header>
      <Loaded from={live}>
        {({ messages: newest }) => {
          const messages = held?.messages ?? newest;
          return (
            <MessageTable
              messages={messages}
              open={held?.open}
              // Opening a message pauses, or the next ones would push it out of sight.
              onToggle={(place) =>
                hold({ messages, open: place === held?.open ? undefined : place })
              }
              empty={
                <Empty title={held ? "Paused" : "Waiting for messages"}>
                  New ones show here as they are stored. Watching consumes nothing.
                </Empty>
              }
            />
          );
        }}
      </Loaded>
    </div>
  );
}
