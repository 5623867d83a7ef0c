import { api, inPath } from "../api/client.ts";
import { type GroupName, urlOf } from "../ui/links.tsx";
import type { Place } from "../ui/page.tsx";

export const subscriptionApi = api.topics[":topic"].subscriptions[":group"];
export const offsetsApi = api.topics[":topic"].offsets[":group"];

export function paramOf({ topic, group }: Omit<GroupName, "kind">): {
  topic: string;
  group: string;
} {
  return inPath({ topic, group });
}

export function trailOf({ topic }: GroupName): Place[] {
  return [
    { label: "Groups", to: "/groups" },
    { label: topic, to: `${urlOf.topic(topic)}/groups` },
  ];
}
