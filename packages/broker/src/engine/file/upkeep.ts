import type { DiskSpace, Timer } from "@varve/store";
import { describe } from "@varve/store/internal";
import { hasCode, isUnusable } from "./errors.ts";
import type { Indexes } from "./indexes/indexes.ts";
import type { FileSettings } from "./settings.ts";

/** Takes the indexes' checkpoints, by time and by amount, and looks at the disk's free space. */
export class Upkeep {
  space: DiskSpace | undefined;
  readonly #indexes: Indexes;
  readonly #settings: FileSettings;
  #timer: Timer | undefined;
  #running: Promise<void> | undefined;
  #failing = false;
  #stopped = false;

  constructor(indexes: Indexes, settings: FileSettings) {
    this.#indexes = indexes;
    this.#settings = settings;
  }

  /** Resolves after the first round. */
  start(): Promise<void> {
    return (this.#running ??= this.#round());
  }

  async measureSpace(): Promise<void> {
    const { disk, dataDir } = this.#settings;
    this.space = await disk.space(dataDir).catch(() => undefined);
  }

  /** The indexes have changed. After a failure, only time brings the next attempt. */
  hurry(): void {
    const { failure, wantsCheckpoint } = this.#indexes;
    if (this.#running || this.#stopped || this.#failing || failure !== undefined) return;
    if (wantsCheckpoint) void this.start();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#timer?.cancel();
    await this.#running;
  }

  async #round(): Promise<void> {
    const { clock, checkpointIntervalMs, onEvent } = this.#settings;
    this.#timer?.cancel();
    const trouble = await this.#checkpoint();
    if (trouble !== undefined && !this.#failing) {
      const message = `The indexes cannot take a checkpoint (${trouble}). Nothing is lost, and they will try again.`;
      onEvent({ level: "warn", code: "index-checkpoint-failed", message });
    }
    this.#failing = trouble !== undefined;
    await this.measureSpace();
    this.#running = undefined;
    if (this.#stopped) return;
    this.#timer = clock.after(checkpointIntervalMs, () => void this.start(), { background: true });
    this.hurry();
  }

  /** Resolves to what went wrong, if it may pass. */
  async #checkpoint(): Promise<string | undefined> {
    try {
      await this.#indexes.checkpoint();
      return this.#indexes.diskFull ? "the disk is full" : undefined;
    } catch (error) {
      if (!isUnusable(error) && !hasCode(error, "INDEX_WRITE_FAILED")) return describe(error);
      this.#indexes.fail(error);
      return undefined;
    }
  }
}
