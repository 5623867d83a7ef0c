import { wrongData } from "../../harness/errors.ts";
import { scatter } from "../../harness/random.ts";
import { secondsSince } from "../../harness/units.ts";
import { serve } from "../../harness/worker.ts";
import { checkValue, KEY_BYTES, keyOf, ScanCheck } from "./entries.ts";
import type { OrderedMap } from "./system.ts";
import { type SystemName, SYSTEMS } from "./systems.ts";

let opened: OrderedMap | undefined;
let picks = 0;

function current(): OrderedMap {
  if (opened === undefined) throw new Error("Call open first.");
  return opened;
}

function pick(keys: number): number {
  return scatter(~picks++) % keys;
}

/** Each measurement resolves to entries a second. */
const methods = {
  /** Closes what was open, so that what is read afterwards comes from the files. */
  async open(system: SystemName, directory: string, cacheBytes: number): Promise<void> {
    await opened?.close();
    opened = await SYSTEMS[system].open(directory, cacheBytes);
  },

  async put(keys: number, putsPerCommit: number): Promise<number> {
    const map = current();
    const start = performance.now();
    let earlier: Promise<unknown> | undefined;
    for (let from = 0; from < keys; from += putsPerCommit) {
      const synced = map.commit(from, Math.min(from + putsPerCommit, keys));
      await earlier;
      earlier = synced;
    }
    await earlier;
    return keys / secondsSince(start);
  },

  async scanAll(keys: number): Promise<number> {
    const start = performance.now();
    const least = Buffer.alloc(KEY_BYTES);
    const check = new ScanCheck(least);
    await current().scan(least, keys + 1, check);
    if (check.seen !== keys) throw wrongData(`${check.seen} of ${keys} entries came back`);
    return keys / secondsSince(start);
  },

  async get(keys: number, gets: number): Promise<number> {
    const map = current();
    const start = performance.now();
    for (let done = 0; done < gets; done++) {
      const n = pick(keys);
      const found = map.get(keyOf(n));
      checkValue(n, found instanceof Promise ? await found : found);
    }
    return gets / secondsSince(start);
  },

  async scanRanges(keys: number, ranges: number, entries: number): Promise<number> {
    const map = current();
    const start = performance.now();
    for (let done = 0; done < ranges;) {
      const from = keyOf(pick(keys));
      // A range that starts among the last keys would come up short.
      if (from[0] === 0x7f) continue;
      const check = new ScanCheck(from);
      await map.scan(from, entries, check);
      if (check.seen !== entries)
        throw wrongData(`a range had ${check.seen} of ${entries} entries`);
      done++;
    }
    return (ranges * entries) / secondsSince(start);
  },
};

export type OrderedMethods = typeof methods;
serve(methods);
