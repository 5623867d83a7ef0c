// The page in view is `?cursor=` in the URL, whichever way the API pages the list.

import type { ReactNode } from "react";
import { useLocation, useSearchParams } from "react-router";
import { formatCount } from "./format.ts";
import { Button } from "./parts.tsx";
import { useView } from "./use-view.ts";

const ROWS = 50;
const REMEMBERED_PAGES = 200;

/** The query for a list that is paged by number. */
export function useSkip(): { skip: string; limit: string } {
  const cursor = useView().get("cursor") ?? "";
  return { skip: /^\d{1,9}$/.test(cursor) ? cursor : "0", limit: String(ROWS) };
}

/** The query for a list that is paged by cursor. */
export function useCursorQuery(limit = ROWS): { cursor: string | undefined; limit: string } {
  return { cursor: useView().get("cursor"), limit: String(limit) };
}

export function SkipPager({ total }: { readonly total: number }): ReactNode {
  const skip = Number(useSkip().skip);
  const end = Math.min(total, skip + ROWS);
  const back = Math.min(skip, total) - ROWS;
  return (
    <Pager
      back={skip === 0 ? null : back > 0 ? String(back) : ""}
      forth={end < total ? String(end) : null}
      summary={
        skip < end
          ? `${formatCount(skip + 1)}–${formatCount(end)} of ${formatCount(total)}`
          : undefined
      }
    />
  );
}

/**
 * The API's cursors lead only forward, so those of the pages before are kept in the browser's
 * history. From a shared link, the way back is to the first page.
 */
export function CursorPager({ next }: { readonly next: string | null }): ReactNode {
  const state: unknown = useLocation().state;
  const before = Array.isArray(state) ? state.map(String) : [];
  const cursor = useView().get("cursor") ?? "";
  return (
    <Pager
      back={cursor ? (before.at(-1) ?? "") : null}
      forth={next}
      labels={[cursor && before.length === 0 ? "First" : "Previous", "Next"]}
      trails={[before.slice(0, -1), [...before, cursor].slice(-REMEMBERED_PAGES)]}
    />
  );
}

interface PagerProps {
  /** Null where there is no such page, and empty for the first. */
  readonly back: string | null;
  readonly forth: string | null;
  readonly summary?: string;
  readonly labels?: readonly [back: string, forth: string];
  readonly trails?: readonly [back: string[], forth: string[]];
}

export function Pager(props: PagerProps): ReactNode {
  const { back, forth, summary, labels = ["Previous", "Next"], trails } = props;
  const [params, setParams] = useSearchParams();
  if (back === null && forth === null) return null;
  const go = (cursor: string | null, trail: string[] | undefined): void => {
    const changed = new URLSearchParams(params);
    changed.delete("open");
    if (cursor) changed.set("cursor", cursor);
    else changed.delete("cursor");
    setParams(changed, { state: trail });
  };
  return (
    <div className="controls pager">
      {summary && <span>{summary}</span>}
      <Button unavailable={back === null} onPress={() => go(back, trails?.[0])}>
        {labels[0]}
      </Button>
      <Button unavailable={forth === null} onPress={() => go(forth, trails?.[1])}>
        {labels[1]}
      </Button>
    </div>
  );
}
