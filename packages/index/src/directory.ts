import { join } from "node:path";
import { type Disk, type DiskFile, type DiskLock, errnoOf, type OpenMode } from "@varve/store";
import { ioFailure, locked } from "./errors.ts";
import { ignore } from "./waiting.ts";

export interface DestroyOptions {
  readonly disk?: Disk | undefined;
}

/** The directory of an index that has several files. None of them stays open. */
export class Directory {
  readonly path: string;
  readonly #disk: Disk;

  constructor(disk: Disk, path: string) {
    this.#disk = disk;
    this.path = path;
  }

  pathOf(name: string): string {
    return join(this.path, name);
  }

  list(): Promise<string[]> {
    return this.#disk.list(this.path);
  }

  sync(): Promise<void> {
    return this.#disk.syncDirectory(this.path);
  }

  remove(name: string): Promise<void> {
    return this.#disk.remove(this.pathOf(name));
  }

  rename(from: string, to: string): Promise<void> {
    return this.#disk.rename(this.pathOf(from), this.pathOf(to));
  }

  async use<T>(name: string, mode: OpenMode, work: (file: DiskFile) => Promise<T>): Promise<T> {
    const file = await this.#disk.open(this.pathOf(name), mode);
    try {
      return await work(file);
    } finally {
      await file.close();
    }
  }

  /** Makes empty files durably. They take no blocks, so this works on a full disk. */
  async flag(names: readonly string[]): Promise<void> {
    for (const name of names) await this.use(name, "create", () => Promise.resolve());
    await this.sync();
  }

  /** Creates and locks the directory. The lock is `open`'s to keep, unless it fails. */
  async claim<T>(open: (lock: DiskLock) => Promise<T>): Promise<T> {
    let lock: DiskLock | undefined;
    try {
      await this.#disk.makeDirectory(this.path);
      lock = await takeLock(this.#disk, this.path);
      return await open(lock);
    } catch (cause) {
      await lock?.release().catch(ignore);
      throw ioFailure(this.path, cause);
    }
  }
}

export async function takeLock(disk: Disk, path: string): Promise<DiskLock> {
  const lock = await disk.lock(path);
  if (!lock) throw locked(path);
  return lock;
}

/** Runs `wipe` while nobody can have the index open. One that is not there needs no wiping. */
export async function destroy(disk: Disk, path: string, wipe: () => Promise<void>): Promise<void> {
  let lock: DiskLock | undefined;
  try {
    lock = await takeLock(disk, path);
    await wipe();
  } catch (cause) {
    if (lock || errnoOf(cause) !== "ENOENT") throw ioFailure(path, cause);
  } finally {
    await lock?.release();
  }
}
