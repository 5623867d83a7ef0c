import type { SegmentUse } from "@varve/server/api";
import type { ReactNode } from "react";
import { counted, formatBytes, formatCount } from "../ui/format.ts";

const STATE_MEANING = "Topics, offsets or other state were logged here, and not again since";

/** Why a segment is still on disk. A long name is cut short, and its tooltip has the whole. */
export function KeptBy({ use }: { readonly use: SegmentUse }): ReactNode {
  const { topics, topicCount, state } = use;
  const others = topicCount - topics.length;
  if (topicCount === 0 && !state) return <span className="quiet">Nothing</span>;
  return (
    <ul className="kept-by">
      {topics.map(({ id, name, liveBytes }) => {
        const shown = name ?? "Deleted topic";
        return (
          <li key={id} className="topic" title={`${shown}: ${formatBytes(liveBytes)}`}>
            {shown}
          </li>
        );
      })}
      {others > 0 && <li title={counted(others, "more topic")}>+{formatCount(others)}</li>}
      {state && (
        <li className="state" title={STATE_MEANING}>
          state
        </li>
      )}
    </ul>
  );
}
