import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { type CommitLog, type LogOptions, openLog } from "@varve/store";
import { wrongData } from "../../harness/errors.ts";
import { evictDirectory } from "../../harness/page-cache.ts";
import { scatter } from "../../harness/random.ts";
import { secondsSince } from "../../harness/units.ts";
import { serve } from "../../harness/worker.ts";
import { NumberedPayloads } from "../../load/payloads.ts";
import type { Writes } from "../../peers/fio.ts";

const DELAY_RESOLUTION_MS = 1;

export type StoreOptions = Pick<LogOptions, "writePath" | "warmUp" | "segmentBytes">;

/** In milliseconds. */
interface Delay {
  readonly p99: number;
  readonly max: number;
}

let opened: Opened | undefined;

interface Opened {
  readonly directory: string;
  readonly log: CommitLog;
  readonly payloads: NumberedPayloads;
  readonly writes: Writes;
  readonly positions: number[];
}

function current(): Opened {
  if (opened === undefined) throw new Error("Call open first.");
  return opened;
}

async function append(): Promise<void> {
  const { log, payloads, writes, positions } = current();
  for (let n = 0; n < writes.count; n++)
    positions.push(await log.append(payloads.get(positions.length)));
}

async function delayOf(work: () => Promise<void>): Promise<Delay> {
  const delay = monitorEventLoopDelay({ resolution: DELAY_RESOLUTION_MS });
  delay.enable();
  // A stall is recorded only between two ticks of the monitor.
  await sleep(2 * DELAY_RESOLUTION_MS);
  await work();
  await sleep(2 * DELAY_RESOLUTION_MS);
  delay.disable();
  return { p99: delay.percentile(99) / 1e6, max: delay.max / 1e6 };
}

const methods = {
  async open(directory: string, options: StoreOptions, writes: Writes): Promise<void> {
    const log = await openLog(directory, options);
    opened = {
      directory,
      log,
      payloads: new NumberedPayloads(writes.sizeBytes),
      writes,
      positions: [],
    };
  },

  /** Resolves to the seconds taken. */
  async append(): Promise<number> {
    const start = performance.now();
    await append();
    return secondsSince(start);
  },

  appendDelay: (): Promise<Delay> => delayOf(append),

  /** Closes the log and reads each frame once, in a scattered order, by `read` and by `lease`. */
  async coldReadDelay(): Promise<Delay> {
    const { directory, log: written, payloads, writes, positions } = current();
    await written.close();
    await using log = await openLog(directory);
    await evictDirectory(directory);
    const order = [...positions.entries()].sort(([a], [b]) => scatter(a) - scatter(b));
    return await delayOf(async () => {
      for (const [n, position] of order) {
        if (n % 2 === 0) {
          payloads.check(n, (await log.read(position)).payload);
        } else {
          using lease = await log.lease([{ position, payloadBytes: writes.sizeBytes }]);
          payloads.check(n, lease.payloads[0]);
        }
      }
    });
  },

  /** Closes the log, opens it again and compares every frame with what was appended. */
  async readBack(): Promise<void> {
    const { directory, log: written, payloads, positions } = current();
    await written.close();
    await using log = await openLog(directory);
    let found = 0;
    for await (const frame of log.frames()) payloads.check(found++, frame.payload);
    if (found !== positions.length)
      throw wrongData(`${found} of ${positions.length} frames came back`);
  },
};

export type StoreMethods = typeof methods;
serve(methods);
