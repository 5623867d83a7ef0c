import { alternate, Contender } from "../../harness/rounds.ts";
import type { RowPart, Session } from "../../harness/session.ts";
import { atMost, compare } from "../../harness/statistics.ts";
import { count, KIB } from "../../harness/units.ts";
import { startStore } from "./start.ts";

const DELAY_MS_MAX = 10;

/** How long the store keeps the event loop from other work. */
export async function measureDelays(session: Session): Promise<RowPart> {
  const writes = { sizeBytes: 256 * KIB, count: session.quick ? 600 : 2048 };
  const store = new Contender("Event-loop delay, ms", async () => {
    await using scratch = session.scratch();
    await using worker = startStore();
    await worker.call("open", scratch.path, {}, writes);
    await session.settle();
    const rolls = await worker.call("appendDelay");
    await session.settle();
    const reads = await worker.call("coldReadDelay");
    return {
      "segment rolls, p99": rolls.p99,
      "segment rolls, longest": rolls.max,
      "cold reads, p99": reads.p99,
      "cold reads, longest": reads.max,
    };
  });
  await alternate([store], session.rounds);
  return {
    comparisons: (["segment rolls", "cold reads"] as const).flatMap((through) =>
      (["p99", "longest"] as const).map((which) =>
        compare({
          measure: `Event-loop delay through ${through}, ${which}, ms`,
          peer: "The limit for p99",
          ours: store.samples(`${through}, ${which}`),
          theirs: [DELAY_MS_MAX],
          target: which === "p99" ? atMost(1) : undefined,
        }),
      ),
    ),
    setup: [
      `Event-loop delay: ${session.rounds} rounds of ${count(writes.count)} frames of ${writes.sizeBytes / KIB} KiB, with the defaults.`,
    ],
  };
}
