import { type FileHandle, open } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { memoryBytes } from "./proc.ts";
import { MIB } from "./units.ts";

/** How much touched memory is kept free ahead of the system being measured. */
const LEAD_BYTES = 256 * MIB;
const STEP_BYTES = 32 * MIB;
const POLL_MS = 20;

/**
 * Memory that has been touched, handed to the kernel as fast as the machine uses it up.
 *
 * Some hypervisors take free pages back within seconds, and touching one again then costs many
 * times a copy. That would punish whoever fills the page cache for a cost that a long-running
 * broker does not pay, since it reuses the pages of its old segments. So the pages wait in the
 * cache of a sparse file, which shrinks just ahead of need; the kernel reuses the last freed first.
 */
export class WarmMemory implements AsyncDisposable {
  readonly #file: FileHandle;
  #heldBytes: number;

  static async hold(directory: string, bytes: number): Promise<WarmMemory> {
    const heldBytes = Math.floor(Math.min(bytes + 2 * LEAD_BYTES, memoryBytes("MemAvailable") / 2));
    const file = await open(join(directory, "warm-memory"), "w+");
    await file.truncate(heldBytes);
    const chunk = Buffer.allocUnsafe(8 * MIB);
    for (let at = 0; at < heldBytes; at += chunk.length)
      await file.read(chunk, 0, chunk.length, at);
    return new WarmMemory(file, heldBytes);
  }

  private constructor(file: FileHandle, heldBytes: number) {
    this.#file = file;
    this.#heldBytes = heldBytes;
  }

  async feed<T>(work: () => Promise<T>): Promise<T> {
    const wantedFreeBytes = memoryBytes("MemFree") + LEAD_BYTES;
    await this.#release(LEAD_BYTES);
    const done = new AbortController();
    const feeding = (async () => {
      while (!done.signal.aborted) {
        const shortBytes = wantedFreeBytes - memoryBytes("MemFree");
        if (shortBytes >= STEP_BYTES) await this.#release(shortBytes);
        await sleep(POLL_MS);
      }
    })();
    const [result] = await Promise.all([work().finally(() => done.abort()), feeding]);
    return result;
  }

  async #release(bytes: number): Promise<void> {
    if (this.#heldBytes === 0) return;
    this.#heldBytes = Math.max(0, this.#heldBytes - bytes);
    await this.#file.truncate(this.#heldBytes);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#release(this.#heldBytes);
    await this.#file.close();
  }
}
