import { useEffect, useState } from "react";
import { useSearchParams } from "react-router";
import { type Slot, indexAt } from "./slots.ts";

/** Browsers limit how often the URL may change, and a drag would pass that limit. */
const SETTLE_MS = 200;

/** The newest slot that the strip and the table show. */
export interface Cursor {
  readonly index: number;
  /** Whether it stays at the end as the log grows. */
  readonly following: boolean;
  readonly moveTo: (index: number) => void;
}

/** Kept in the URL as `?at=POSITION`, which stays in place while segments come and go. */
export function useCursor(slots: readonly Slot[]): Cursor {
  const [params, setParams] = useSearchParams();
  const inUrl = params.get("at") ?? "";
  const [unsettled, setUnsettled] = useState<string>();
  if (unsettled === inUrl) setUnsettled(undefined);

  useEffect(() => {
    if (unsettled === undefined) return undefined;
    const settle = (): void => setParams(unsettled ? { at: unsettled } : {}, { replace: true });
    const timer = setTimeout(settle, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [unsettled, setParams]);

  const at = unsettled ?? inUrl;
  const following = !/^\d+$/.test(at);
  const last = slots.length - 1;
  return {
    index: following ? last : indexAt(slots, Number(at)),
    following,
    moveTo: (index) => setUnsettled(index >= last ? "" : String(slots[index]?.start ?? 0)),
  };
}
