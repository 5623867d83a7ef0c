import type { Disk, DiskLock } from "../disk/disk.ts";
import { StoreError } from "../errors.ts";

interface Place {
  readonly disk: Disk;
  readonly directory: string;
}

export async function lockDirectory({ disk, directory }: Place): Promise<DiskLock> {
  const lock = await disk.lock(directory);
  if (lock) return lock;
  const message = `The log in ${directory} is open elsewhere. Close it there, or use another directory.`;
  throw new StoreError("STORE_LOCKED", message, { file: directory });
}

export async function withLock<T>(place: Place, work: () => Promise<T>): Promise<T> {
  const lock = await lockDirectory(place);
  try {
    return await work();
  } finally {
    await lock.release();
  }
}
