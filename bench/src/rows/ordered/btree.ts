import { join } from "node:path";
import { NOT_CACHED, openBTree, type RangeQuery } from "@varve/index";
import { MIB } from "../../harness/units.ts";
import { keyOf, valueOf } from "./entries.ts";
import { describeOptions, PAGE_ENTRIES, type System } from "./system.ts";

/** Checkpoints are the workload's, so that every system syncs equally often. */
const OPTIONS = { autoCheckpoint: false, dirtyBytesMax: 64 * MIB };

export const btree: System = {
  setup: `Varve: ${describeOptions(OPTIONS)}; \`put\` and \`checkpoint\`, \`peek\` before \`get\`, \`range\`.`,
  async open(directory, cacheBytes) {
    const tree = await openBTree(join(directory, "tree"), { ...OPTIONS, cacheBytes });
    return {
      commit(from, to) {
        for (let n = from; n < to; n++) tree.put(keyOf(n), valueOf(n));
        return tree.checkpoint();
      },
      get(key) {
        const cached = tree.peek(key);
        return cached === NOT_CACHED ? tree.get(key) : cached;
      },
      async scan(from, limit, check) {
        for (let start: RangeQuery = { gte: from }; check.seen < limit;) {
          const wanted = Math.min(limit - check.seen, PAGE_ENTRIES);
          const { entries, more } = await tree.range({ ...start, limit: wanted });
          for (const { key, value } of entries) check.visit(key, value);
          if (!more) return;
          start = { gt: entries.at(-1)?.key };
        }
      },
      close: () => tree.close(),
    };
  },
};
