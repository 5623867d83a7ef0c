import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type CommitLog, type IterateOptions, type LogOptions, openLog } from "@varve/store";
import { SeededRandom, SimulatedClock, SimulatedDisk } from "@varve/store/testing";
import { onTestFinished } from "vitest";

export const KIB = 1024;
export const SEGMENT = 16 * KIB;
export const WRITE_PATHS = ["pooled", "mapped"] as const;

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "varve-store-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** A log on the real disk, closed when the test ends. */
export async function realLog(options: LogOptions = {}, directory = temporaryDirectory()) {
  const log = await openLog(directory, { segmentBytes: 256 * KIB, onWarning() {}, ...options });
  onTestFinished(() => log.close());
  return log;
}

/** A simulated disk and clock, and the log in /log across the lives of its processes. */
export class Machine {
  disk: SimulatedDisk;
  clock = new SimulatedClock();
  readonly warnings: string[] = [];
  readonly #options: LogOptions;

  constructor(options: LogOptions = {}, seed = 1, disk = new SimulatedDisk({ seed })) {
    const random = new SeededRandom(seed);
    this.disk = disk;
    this.#options = {
      segmentBytes: SEGMENT,
      poolBytes: 256 * KIB,
      randomBytes: (count) => random.bytes(count),
      onWarning: ({ code }) => void this.warnings.push(code),
      ...options,
    };
  }

  settings(options: LogOptions = {}): LogOptions {
    return { ...this.#options, disk: this.disk, clock: this.clock, ...options };
  }

  open(options: LogOptions = {}, directory = "/log") {
    return openLog(directory, this.settings(options));
  }

  cutPower() {
    this.#restart(this.disk.cutPower());
  }

  kill() {
    this.#restart(this.disk.kill());
  }

  /** Lets time pass in small steps, and the disk keep up with each. */
  async pass(ms: number) {
    for (let passed = 0; passed < ms; passed += 100) {
      await this.disk.idle();
      this.clock.advance(Math.min(100, ms - passed));
    }
    await this.disk.idle();
  }

  /** Holds every such call until the returned function is called. */
  hold(operation: string, path = /./) {
    let open = () => {};
    const gate = new Promise<void>((resolve) => (open = resolve));
    const stop = this.disk.intercept((call) =>
      call.operation === operation && path.test(call.path) ? gate : undefined,
    );
    return () => {
      stop();
      open();
    };
  }

  /** Every file under /log, by name. */
  async files() {
    const names = (await this.disk.list("/log")).filter((name) => name !== "discarded").toSorted();
    return names.map((name) => [name, this.disk.contents(`/log/${name}`).toString("base64")]);
  }

  #restart(disk: SimulatedDisk) {
    this.disk = disk;
    this.clock = new SimulatedClock(this.clock.now() + 1000);
  }
}

/** The file and the offset in it of a position, for a log in /log with 16 KiB segments. */
export function locate(position: number): [string, number] {
  const offset = position % SEGMENT;
  return [`/log/${String(position - offset).padStart(20, "0")}`, offset];
}

/** A payload that is known by its label. */
export function labelled(label: string | number, bytes = 1000) {
  return Buffer.alloc(bytes, `${label};`);
}

export function labelOf(payload: Buffer) {
  return payload.toString("latin1", 0, payload.indexOf(";"));
}

export async function labels(log: CommitLog, options?: IterateOptions) {
  const found: string[] = [];
  for await (const { payload } of log.frames(options)) found.push(labelOf(payload));
  return found;
}

/** Appends `count` payloads, labelled from 0, one after another. */
export async function fill(log: CommitLog, count: number, bytes = 1000) {
  const positions: number[] = [];
  for (let n = 0; n < count; n++) positions.push(await log.append(labelled(n, bytes)));
  return positions;
}

export function upTo(count: number) {
  return Array.from({ length: count }, (_, n) => String(n));
}

/** Whether a promise has settled by now, and how. */
export function watch(promise: Promise<unknown>) {
  const state: { outcome: string } = { outcome: "pending" };
  promise.then(
    () => (state.outcome = "resolved"),
    (error) => (state.outcome = error.code),
  );
  return state;
}
