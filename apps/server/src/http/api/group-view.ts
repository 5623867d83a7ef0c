// Groups, as the API words them.

import type * as Stored from "@varve/broker";
import { HttpError } from "../problem.ts";
import { nulled } from "./route.ts";
import type * as Shown from "./schemas/groups.ts";

const LISTED_MAX = 1000;

export function summaryOf({ oldest: _oldest, ...group }: Stored.GroupSummary): Shown.GroupSummary {
  return { ...nulled(group), stuck: group.stuck ? pendingOf(group.stuck) : null };
}

export function pendingOf(message: Stored.PendingMessage): Shown.PendingMessage {
  const { partition, offset, state, attempts } = message;
  const { lastError = null, until = null, member = null } = message;
  return { partition, offset, state, attempts, lastError, until, member };
}

export async function subscriptionOf(
  broker: Stored.Broker,
  topic: string,
  group: string,
): Promise<Shown.Subscription> {
  const { id: _, settings, ...details } = await broker.subscriptions.describe(topic, group);
  const { tags, selector } = settings.filter;
  return {
    ...details,
    kind: "subscription",
    stuck: details.stuck ? pendingOf(details.stuck) : null,
    settings: {
      ...settings,
      filter: { tags: tags && [...tags], selector },
      backoffMs: [...settings.backoffMs],
    },
    members: details.members.slice(0, LISTED_MAX),
    partitions: mostBehind(details.partitions).map(
      ({ partition, offset, end, lag, pending, stalled }) => ({
        partition,
        offset,
        end,
        lag,
        pending,
        stalled,
      }),
    ),
    history: broker.inspect.lagHistory(topic, "subscription", group).map(nulled),
  };
}

export async function offsetGroupOf(
  broker: Stored.Broker,
  topic: string,
  group: string,
): Promise<Shown.OffsetGroup> {
  const positions = await positionsOf(broker, topic, group);
  const listed = mostBehind(positions);
  const unread = await broker.inspect.locate(topic, listed);
  return {
    topic,
    group,
    lag: positions.reduce((sum, { lag }) => sum + lag, 0),
    lagMs: Math.max(0, ...unread.map((message) => message?.ageMs ?? 0)),
    partitions: listed.map(({ partition, offset, lag, skipped }) => {
      return { partition, offset, end: broker.offsets(topic, partition).end, lag, skipped };
    }),
    history: broker.inspect.lagHistory(topic, "offsets", group).map(nulled),
  };
}

export async function positionsOf(
  broker: Stored.Broker,
  topic: string,
  group: string,
): Promise<Stored.GroupPosition[]> {
  const positions: Stored.GroupPosition[] = [];
  for await (const position of broker.groups.positions(topic)) {
    if (position.group === group) positions.push(position);
  }
  if (positions.length > 0) return positions;
  const detail = `No group ${JSON.stringify(group)} has committed an offset in ${topic}; check the name.`;
  throw new HttpError("HTTP_NOT_FOUND", detail);
}

function mostBehind<Progress extends { partition: number; lag: number }>(
  partitions: readonly Progress[],
): Progress[] {
  return partitions
    .toSorted((a, b) => b.lag - a.lag)
    .slice(0, LISTED_MAX)
    .sort((a, b) => a.partition - b.partition);
}
