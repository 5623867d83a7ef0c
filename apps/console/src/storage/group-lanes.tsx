import "./group-lanes.css";
import type { GroupMark } from "@varve/server/api";
import { type CSSProperties, type ReactNode, useState } from "react";
import { Link } from "react-router";
import { formatCount } from "../ui/format.ts";
import { urlOf } from "../ui/links.tsx";
import { visible } from "../ui/text.tsx";
import { percent } from "./slots.ts";

const LANES = 5;

export type Mark = GroupMark & { readonly position: number };

/** Those that lie in the log, the earliest first. */
export function placed(marks: readonly GroupMark[]): Mark[] {
  return marks
    .filter((mark): mark is Mark => mark.position !== null)
    .sort((a, b) => a.position - b.position);
}

interface Props {
  readonly marks: readonly Mark[];
  /** The positions in view. */
  readonly start: number;
  readonly end: number;
  readonly written: number;
  readonly shareOf: (position: number) => number;
}

/**
 * A lane for each of the groups that are furthest back: a flag at its oldest unconsumed message, and
 * a line along what it has yet to read.
 */
export function GroupLanes({ marks, start, end, written, shareOf }: Props): ReactNode {
  // A busy group is caught up one moment and not the next. The room stays, so the page keeps still.
  const [room, setRoom] = useState(0);
  const shown = marks.slice(0, LANES);
  if (shown.length > room) setRoom(shown.length);
  return (
    <ul
      className="group-lanes"
      aria-label="Oldest unconsumed messages"
      style={{ "--lanes": room } as CSSProperties}
    >
      {shown.map((mark, lane) => {
        const { position, group, topic, lag } = mark;
        const share = shareOf(position);
        return (
          <li
            key={`${start}-${end} ${urlOf.group(mark)}`}
            data-in-view={position >= start && position <= end}
            style={
              {
                "--lane": lane,
                marginLeft: percent(share),
                marginRight: percent(1 - shareOf(written)),
              } as CSSProperties
            }
          >
            <Link
              to={urlOf.group(mark)}
              data-side={share > 0.5 ? "left" : "right"}
              title={`${topic}: position ${formatCount(position)}`}
            >
              {position < start && "‹ "}
              <strong>{visible(group)}</strong> {formatCount(lag)} behind
              {position > end && " ›"}
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
