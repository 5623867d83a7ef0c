import type { RowPart, Suite } from "../../harness/session.ts";
import { GIB, KIB, MIB } from "../../harness/units.ts";
import { type Appends, measureAppends } from "./appends.ts";
import { measureDelays } from "./delays.ts";

/** Each crosses at least four rolls. */
const FULL: readonly Appends[] = [
  { label: "4 KiB", sizeBytes: 4 * KIB, count: 8192, warmUpCount: 6000, segmentBytes: 8 * MIB },
  { label: "2 MiB", sizeBytes: 2 * MIB, count: 256, warmUpCount: 64, segmentBytes: 64 * MIB },
];
const QUICK_SHARE = 1 / 4;

/** B10: the commit log alone, against what the disk can do. */
export const storeSuite: Suite = {
  rows: ["B10"],
  programs: ["fio"],
  diskBytes: 2 * GIB,
  async measure(session) {
    const parts: RowPart[] = [];
    for (const appends of FULL) {
      const share = session.quick ? QUICK_SHARE : 1;
      const counts = { count: appends.count * share, warmUpCount: appends.warmUpCount * share };
      parts.push(await measureAppends(session, { ...appends, ...counts }));
    }
    parts.push(await measureDelays(session));
    const comparisons = parts.flatMap((part) => part.comparisons);
    return [{ row: "B10", comparisons, setup: parts.flatMap((part) => part.setup) }];
  },
};
