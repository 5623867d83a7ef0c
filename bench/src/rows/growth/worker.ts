import { wrongData } from "../../harness/errors.ts";
import { serve } from "../../harness/worker.ts";
import { BatchTemplate } from "../../load/batches.ts";
import { type Layer, MESSAGES_PER_BATCH } from "./layer.ts";
import { type LayerName, LAYERS } from "./layers.ts";

const BATCHES_PER_COMMIT = 64;
const COMMITS_IN_FLIGHT = 8;

export type Located = readonly [number: number, address: number];

let opened: { readonly layer: Layer; readonly template: BatchTemplate } | undefined;

function current(): NonNullable<typeof opened> {
  if (opened === undefined) throw new Error("Call open first.");
  return opened;
}

async function msTaken(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One at a time. Resolves to the mean, in microseconds. */
async function each(
  batches: readonly Located[],
  action: string,
  succeeds: (batch: Located) => Promise<boolean>,
): Promise<number> {
  const ms = await msTaken(async () => {
    for (const batch of batches) {
      if (!(await succeeds(batch))) throw wrongData(`${action} did not give batch ${batch[0]}`);
    }
  });
  return (1000 * ms) / batches.length;
}

const methods = {
  /** The same `timestamp` makes the same batches. Resolves to the milliseconds taken. */
  open(name: LayerName, directory: string, timestamp: number): Promise<number> {
    const template = new BatchTemplate(name === "Timers" ? 1 : MESSAGES_PER_BATCH, timestamp);
    return msTaken(async () => (opened = { layer: await LAYERS[name](directory), template }));
  },

  async append(first: number, count: number): Promise<{ ms: number; addresses: number[] }> {
    const { layer, template } = current();
    const slots = Array.from({ length: COMMITS_IN_FLIGHT }, () =>
      Array.from({ length: Math.min(BATCHES_PER_COMMIT, count) }, () => template.allocate()),
    );
    const commits: (readonly number[])[] = [];
    let started = 0;
    const drive = async (buffers: Buffer[]): Promise<void> => {
      while (started * BATCHES_PER_COMMIT < count) {
        const commit = started++;
        const from = commit * BATCHES_PER_COMMIT;
        const batches = buffers
          .slice(0, count - from)
          .map((buffer, at) => template.stamp(buffer, first + from + at));
        commits[commit] = await layer.append(first + from, batches);
      }
    };
    const ms = await msTaken(() => Promise.all(slots.map(drive)).then(() => layer.caughtUp()));
    return { ms, addresses: commits.flat() };
  },

  read(batches: readonly Located[]): Promise<number> {
    const { layer, template } = current();
    return each(batches, "a read", ([number, address]) =>
      layer.read(number, address, (batch) => template.matches(batch, number)),
    );
  },

  /** Looks for one message of each batch. */
  find(batches: readonly Located[]): Promise<number> {
    const { layer, template } = current();
    return each(batches, "a search by key", async ([number, baseOffset]) => {
      const message = number % MESSAGES_PER_BATCH;
      const offsets = await layer.find?.(template.key(number, message));
      return offsets?.length === 1 && offsets[0] === baseOffset + message;
    });
  },

  close: (): Promise<void> => current().layer.close(),
};

export type GrowthMethods = typeof methods;
serve(methods);
