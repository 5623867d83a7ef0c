import { mkdtempSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";

const REMOVAL = { recursive: true, force: true, maxRetries: 10 };

const existing = new Set<string>();

/** A new directory that is removed when disposed of, or when the run is interrupted. */
export class Scratch implements AsyncDisposable {
  readonly path: string;

  constructor(prefix: string) {
    this.path = mkdtempSync(prefix);
    existing.add(this.path);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await rm(this.path, REMOVAL);
    existing.delete(this.path);
  }
}

/** For the way out. */
export function removeScratch(): void {
  for (const path of existing) rmSync(path, REMOVAL);
}
