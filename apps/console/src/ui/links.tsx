// The console's URLs.

import type { GroupKind, Place } from "@varve/server/api";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { Clipped } from "./text.tsx";

export interface GroupName {
  readonly topic: string;
  readonly group: string;
  readonly kind: GroupKind;
}

const escape = encodeURIComponent;

export const urlOf = {
  topic: (topic: string): string => `/topics/${escape(topic)}`,
  message: (topic: string, { partition, offset }: Place): string =>
    `/topics/${escape(topic)}/messages/${partition}/${offset}`,
  group: ({ kind, topic, group }: GroupName): string =>
    `/groups/${kind}/${escape(topic)}/${escape(group)}`,
  /** The frames of the segment that holds `position`, from there on. */
  frames: (position: number): string => `/storage/frames/${position}`,
  search: (key: string): string => `/search?q=${escape(key)}`,
};

export function TopicLink({ topic }: { readonly topic: string }): ReactNode {
  return (
    <Link to={urlOf.topic(topic)}>
      <Clipped>{topic}</Clipped>
    </Link>
  );
}

export function GroupLink({ to }: { readonly to: GroupName }): ReactNode {
  return (
    <Link to={urlOf.group(to)}>
      <Clipped>{to.group}</Clipped>
    </Link>
  );
}

export function formatPlace({ partition, offset }: Place): string {
  return `${partition}:${offset}`;
}

export function MessageLink(props: { readonly topic: string; readonly place: Place }): ReactNode {
  const { topic, place } = props;
  return (
    <Link
      to={urlOf.message(topic, place)}
      title={`Partition ${place.partition}, offset ${place.offset}`}
    >
      {formatPlace(place)}
    </Link>
  );
}
