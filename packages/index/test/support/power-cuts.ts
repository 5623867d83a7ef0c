import { SimulatedDisk } from "@varve/store/testing";
import { expect } from "vitest";

export interface Progress {
  /** The last checkpoint that was asked for, and the last that was reported durable. */
  begun: number;
  durable: number;
}

export interface Story {
  /** Opens the index, and takes numbered checkpoints from the one it finds onwards. */
  run(disk: SimulatedDisk, progress: Progress): Promise<void>;
  /** Opens the index, checks that it holds exactly one checkpoint, and says which. */
  check(disk: SimulatedDisk): Promise<number>;
}

/**
 * Ends a run at each of its calls to the disk in turn. Every other run ends in a kill and is
 * resumed, so that the cut comes while recovery builds on what only the page cache holds.
 */
export async function cutAtEveryStep(story: Story, seed: number, prepare = (_disk) => {}) {
  for (let step = 0; ; step++) {
    let disk = new SimulatedDisk({ seed: seed * 10_000 + step });
    const progress = { begun: 0, durable: 0 };
    const runUntil = async (last: number, end: "kill" | "cutPower") => {
      const current = disk;
      prepare(current);
      current.intercept((call) => {
        if (call.step > last) current[end]();
        return undefined;
      });
      await story.run(current, progress).catch((error) => {
        if (current.alive) throw error;
      });
      const finished = current.alive;
      disk = current[end]();
      return finished;
    };
    const killed = (step + seed) % 2 === 0;
    const finished = await runUntil(step, killed ? "kill" : "cutPower");
    if (killed) await runUntil((step * 7) % 31, "cutPower");

    const found = await story.check(disk);
    expect(found, `cut at step ${step}`).toBeGreaterThanOrEqual(progress.durable);
    expect(found, `cut at step ${step}`).toBeLessThanOrEqual(progress.begun);
    expect(await story.check(disk.cutPower()), `second cut after step ${step}`).toBe(found);
    if (finished) return step;
  }
}

/** Makes the disk report, but not do, the calls of one kind that `which` picks by their count. */
export function ignoring(operation: string, which = (_count: number, _path: string) => true) {
  return (disk: SimulatedDisk) => {
    let count = 0;
    disk.intercept((call) =>
      call.operation === operation && which(count++, call.path) ? "ignore" : undefined,
    );
  };
}
