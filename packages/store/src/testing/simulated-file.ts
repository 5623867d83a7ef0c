import { BLOCK_BYTES, type ByteRange, type DiskFile, type Mapping } from "../disk/disk.ts";
import type { Inode } from "./inode.ts";
import type { SeededRandom } from "./random.ts";
import type { DiskOperation, SimulatedProcess, Verdict } from "./simulated-process.ts";
import { systemError, type Volume } from "./volume.ts";

export interface SimulatedFileParts {
  readonly path: string;
  readonly inode: Inode;
  readonly writable: boolean;
  readonly direct: boolean;
  readonly volume: Volume;
  readonly process: SimulatedProcess;
  readonly random: SeededRandom;
}

export class SimulatedFile implements DiskFile {
  readonly #parts: SimulatedFileParts;
  readonly #inode: Inode;
  #open = true;

  constructor(parts: SimulatedFileParts) {
    this.#parts = parts;
    this.#inode = parts.inode;
    this.#inode.openCount++;
  }

  size(): Promise<number> {
    return this.#call("size", () => this.#inode.size);
  }

  allocatedBytes(): Promise<number> {
    return this.size();
  }

  read(into: Uint8Array, at: number): Promise<number> {
    return this.#call("read", () => {
      this.#requireAligned([into], at);
      this.#requireReadable(at, at + into.length);
      return this.#parts.direct ? this.#inode.readDevice(into, at) : this.#inode.read(into, at);
    });
  }

  write(chunks: readonly Uint8Array[], at: number): Promise<void> {
    const { direct, random } = this.#parts;
    return this.#call(
      "write",
      () => {
        const bytes = Buffer.concat(chunks);
        this.#requireAligned(chunks, at);
        this.#requireRoom(at + bytes.length);
        if (!this.#inode.canWrite(at, at + bytes.length))
          throw systemError("EIO", this.#parts.path);
        this.#inode.write(bytes, at, direct);
      },
      () => {
        // A write that fails may have been done in part.
        const bytes = Buffer.concat(chunks);
        const done = Math.min(random.below(bytes.length + 1), this.#inode.size - at);
        if (done > 0) this.#inode.write(bytes.subarray(0, done), at, direct);
      },
    );
  }

  allocate(bytes: number): Promise<void> {
    return this.#call("allocate", () => {
      this.#requireRoom(bytes);
      this.#inode.grow(bytes);
    });
  }

  async sync(): Promise<void> {
    const { path, process, random } = this.#parts;
    process.requireAlive(path);
    const scope = this.#inode.beginSync();
    await this.#call(
      "sync",
      (verdict) => verdict === "ignore" || this.#inode.endSync(scope, () => true),
      () => this.#inode.endSync(scope, () => random.chance(0.5)),
    );
  }

  tryWriteAndSync(chunks: readonly Uint8Array[], at: number): Promise<void> | undefined {
    return this.#parts.random.chance(0.5)
      ? this.write(chunks, at).then(() => this.sync())
      : undefined;
  }

  nextData(at: number): Promise<ByteRange | undefined> {
    return this.#call("nextData", () =>
      at < this.#inode.size ? { start: at, end: this.#inode.size } : undefined,
    );
  }

  evict(): Promise<void> {
    return this.#call("evict", (verdict) => {
      if (verdict !== "ignore") this.#inode.evict();
    });
  }

  map(length: number, access: "read" | "write"): Mapping {
    const { path, process, random } = this.#parts;
    process.requireAlive(path);
    const bytes = this.#inode.map(length, access);
    return {
      bytes,
      resident: (start, end) => random.chance(0.5) && this.#inode.canRead(start, end),
      load: (start, end) => this.#call("load", () => this.#requireReadable(start, end)),
      unmap: () => Promise.resolve(process.alive ? this.#inode.unmap(bytes) : undefined),
    };
  }

  async close(): Promise<void> {
    const { path, process } = this.#parts;
    if (!this.#open || !process.alive) return;
    this.#open = false;
    this.#inode.openCount--;
    await process.call("close", path, () => {});
  }

  #call<T>(
    operation: DiskOperation,
    effect: (verdict: Verdict) => T,
    onFailure?: () => void,
  ): Promise<T> {
    const { path, process } = this.#parts;
    const whileOpen = (verdict: Verdict): T => {
      if (!this.#open) throw systemError("EBADF", path);
      return effect(verdict);
    };
    return process.call(operation, path, whileOpen, onFailure);
  }

  #requireReadable(start: number, end: number): void {
    if (!this.#inode.canRead(start, end)) throw systemError("EIO", this.#parts.path);
  }

  #requireRoom(size: number): void {
    const { path, volume, writable } = this.#parts;
    if (!writable) throw systemError("EBADF", path);
    volume.requireRoom(this.#inode, size, path);
  }

  #requireAligned(chunks: readonly Uint8Array[], at: number): void {
    const numbers = [at, ...chunks.flatMap((chunk) => [chunk.byteOffset, chunk.length])];
    if (this.#parts.direct && numbers.some((number) => number % BLOCK_BYTES !== 0)) {
      throw systemError("EINVAL", this.#parts.path);
    }
  }
}
