import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "./child.ts";
import { machineBusySeconds } from "./proc.ts";
import { findProgram, type Program } from "./programs.ts";
import { Scratch } from "./scratch.ts";
import type { Comparison } from "./statistics.ts";
import { WarmMemory } from "./warm-memory.ts";

const QUIET_WINDOW_MS = 250;
/** Of one core. */
const QUIET_LOAD_MAX = 0.15;
const SETTLE_MS_MAX = 15_000;
/** After this many waits in vain the figures are marked anyway, and more would only cost time. */
const DISTURBED_STARTS_PATIENT = 3;
const SETTLE_MS_MAX_IMPATIENT = 500;

/** Rows that share their rounds. To add a row, write one of these and list it in `rows/index.ts`. */
export interface Suite {
  readonly rows: readonly string[];
  readonly programs: readonly Program[];
  /** The most that a full run keeps on disk at one time. */
  readonly diskBytes: number;
  /** One result for each of `rows`, which are some of the suite's. */
  measure(session: Session, rows: readonly string[]): Promise<RowResult[]>;
}

export interface RowResult extends RowPart {
  readonly row: string;
}

export interface RowPart {
  readonly comparisons: readonly Comparison[];
  /** Sizes, versions, settings and commands: Markdown, one item of a list each. */
  readonly setup: readonly string[];
}

/** What the rounds of one suite share: a place for data, and a machine at rest. */
export class Session {
  /** Small sizes and one round: shows that a row works, and measures nothing. */
  readonly quick: boolean;
  readonly rounds: number;
  /** How often the machine was still busy when the wait for it ran out. */
  disturbedStarts = 0;
  readonly #directory: string;

  constructor(directory: string, quick: boolean) {
    this.#directory = directory;
    this.quick = quick;
    this.rounds = quick ? 1 : 3;
  }

  scratch(): Scratch {
    return new Scratch(join(this.#directory, "varve-bench-"));
  }

  /** Writes back every dirty page, then waits for compilers, collectors and the disk to go idle. */
  async settle(): Promise<void> {
    await run("sync", findProgram("sync"), ["--file-system", this.#directory]);
    if (this.quick) return;
    const patient = this.disturbedStarts < DISTURBED_STARTS_PATIENT;
    const deadline = performance.now() + (patient ? SETTLE_MS_MAX : SETTLE_MS_MAX_IMPATIENT);
    while (performance.now() < deadline) {
      const before = machineBusySeconds();
      await sleep(QUIET_WINDOW_MS);
      if (machineBusySeconds() - before <= (QUIET_LOAD_MAX * QUIET_WINDOW_MS) / 1000) return;
    }
    this.disturbedStarts++;
    console.error("  The machine is busy with something else; measuring anyway.");
  }

  /** Runs a timed part on a settled machine, with `bytes` of page cache that cost no first touch. */
  async undisturbed<T>(bytes: number, work: () => Promise<T>): Promise<T> {
    if (bytes === 0) return this.settle().then(work);
    await using scratch = this.scratch();
    await using memory = await WarmMemory.hold(scratch.path, bytes);
    await this.settle();
    return await memory.feed(work);
  }
}
