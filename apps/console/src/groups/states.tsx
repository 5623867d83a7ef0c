import type { GroupFate, GroupSummary, PendingMessage } from "@varve/server/api";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../ui/parts.tsx";
import { visible } from "../ui/text.tsx";

export type MessageState = GroupFate["state"];

/** What a message can be to a group. */
export const MESSAGE_STATES: Record<MessageState, { label: string; tone: Tone }> = {
  waiting: { label: "Waiting", tone: "idle" },
  ready: { label: "Ready", tone: "idle" },
  leased: { label: "Leased", tone: "info" },
  held: { label: "In a transaction", tone: "info" },
  retrying: { label: "Retrying", tone: "warn" },
  blocked: { label: "Blocked", tone: "warn" },
  finished: { label: "Finished", tone: "good" },
  filtered: { label: "Filtered out", tone: "idle" },
  dead: { label: "Dead", tone: "bad" },
};

export function StateBadge({ state }: { readonly state: MessageState }): ReactNode {
  const { label, tone } = MESSAGE_STATES[state];
  return <Badge tone={tone}>{label}</Badge>;
}

/** As the overview judges it. One failure or two are the ordinary life of a consumer. */
export function isStuck({ attempts }: PendingMessage): boolean {
  return attempts >= 3;
}

type Health = Pick<GroupSummary, "kind" | "paused" | "stalled" | "stuck" | "members" | "lag">;

/** The gravest thing that is true of a group. */
export function HealthBadge({ of }: { readonly of: Health }): ReactNode {
  if (of.paused) return <Badge tone="info">Paused</Badge>;
  if (of.stalled) return <Badge tone="bad">Stalled</Badge>;
  if (of.stuck) return <Badge tone="warn">{isStuck(of.stuck) ? "Stuck" : "Retrying"}</Badge>;
  if (of.lag === 0) return <Badge tone="good">Caught up</Badge>;
  // Consumers that choose their partitions themselves are no members.
  if (of.kind === "offsets" && of.members === 0) return <Badge tone="idle">Behind</Badge>;
  return of.members > 0 ? (
    <Badge tone="good">Working</Badge>
  ) : (
    <Badge tone="warn">No members</Badge>
  );
}

/** What a consumer said when it failed. */
export function ErrorText({ children }: { readonly children: string }): ReactNode {
  return <code className="error-text">{visible(children)}</code>;
}
