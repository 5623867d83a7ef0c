import { BLOCK_BYTES } from "../disk/disk.ts";
import type { SeededRandom } from "./random.ts";

/** The most that a device writes all or not at all. */
const SECTOR_BYTES = 512;
const COMPARE_BYTES = 16 * SECTOR_BYTES;

interface SectorWrite {
  readonly at: number;
  readonly bytes: Buffer;
  /** A direct write that is interrupted may leave neither the old bytes nor the new. */
  readonly mayGarble: boolean;
}

/** What a sync that has begun will make durable. */
export interface SyncScope {
  readonly writes: ReadonlySet<SectorWrite>;
  readonly size: number;
}

/** One simulated file: what the page cache shows, what the device holds, and what lies between. */
export class Inode {
  size = 0;
  openCount = 0;
  #durableSize = 0;
  #cache: Buffer = Buffer.alloc(0);
  #device: Buffer = Buffer.alloc(0);
  #unsynced: SectorWrite[] = [];
  /** Where the blocks with a bad sector start. */
  readonly #badBlocks = new Set<number>();
  readonly #mappings = new Map<Buffer, "read" | "write">();

  read(into: Uint8Array, at: number): number {
    this.#absorbMappedWrites();
    return at < this.size ? this.#cache.copy(into, 0, at, this.size) : 0;
  }

  /** What a direct read shows: the device, once the writes under way have reached it. */
  readDevice(into: Uint8Array, at: number): number {
    this.#absorbMappedWrites();
    const length = at < this.size ? this.#device.copy(into, 0, at, this.size) : 0;
    for (const write of this.#unsynced) {
      if (write.at >= at && write.at < at + length) write.bytes.copy(into, write.at - at);
    }
    return length;
  }

  spoilSector(at: number): void {
    this.#badBlocks.add(at - (at % BLOCK_BYTES));
  }

  canRead(start: number, end: number): boolean {
    return ![...this.#badBlocks].some((block) => block < end && start < block + BLOCK_BYTES);
  }

  /** To write a part of a block, the system must read the rest. */
  canWrite(start: number, end: number): boolean {
    return [start, end].every((edge) => this.canRead(edge, edge));
  }

  /** Changes a byte on the device, and leaves the cache as it is. */
  rot(at: number): void {
    this.#device.writeUInt8(this.#device.readUInt8(at) ^ 1, at);
  }

  write(bytes: Buffer, at: number, direct: boolean): void {
    for (const block of this.#badBlocks) {
      if (at <= block && block + BLOCK_BYTES <= at + bytes.length) this.#badBlocks.delete(block);
    }
    this.#absorbMappedWrites();
    this.grow(at + bytes.length);
    this.#store(bytes, at, direct);
  }

  grow(size: number): void {
    this.size = Math.max(this.size, size);
    if (size <= this.#cache.length) return;
    const capacity = Math.max(
      Math.ceil(size / SECTOR_BYTES) * SECTOR_BYTES,
      this.#cache.length * 2,
    );
    this.#cache = Buffer.concat([this.#cache], capacity);
    this.#device = Buffer.concat([this.#device], capacity);
  }

  beginSync(): SyncScope {
    this.#absorbMappedWrites();
    return { writes: new Set(this.#unsynced), size: this.size };
  }

  /** A write that does not land is forgotten all the same, as Linux forgets it after an error. */
  endSync(scope: SyncScope, lands: () => boolean): void {
    this.#unsynced = this.#unsynced.filter((write) => {
      if (!scope.writes.has(write)) return true;
      if (lands()) write.bytes.copy(this.#device, write.at);
      return false;
    });
    this.#durableSize = Math.max(this.#durableSize, scope.size);
  }

  /** Forgets clean pages: afterwards the cache differs from the device only by unsynced writes. */
  evict(): void {
    this.#absorbMappedWrites();
    if (this.#mappings.size > 0) return;
    this.#device.copy(this.#cache);
    for (const { bytes, at } of this.#unsynced) bytes.copy(this.#cache, at);
  }

  map(bytes: number, access: "read" | "write"): Buffer {
    const mapping = Buffer.alloc(bytes);
    this.read(mapping, 0);
    this.#mappings.set(mapping, access);
    return mapping;
  }

  unmap(mapping: Buffer): void {
    this.#absorbMappedWrites();
    this.#mappings.delete(mapping);
    mapping.fill(0);
  }

  /** The process is gone. What it wrote, through mappings too, stays in the page cache. */
  abandon(): void {
    this.#absorbMappedWrites();
    this.#mappings.clear();
    this.openCount = 0;
  }

  losePower(random: SeededRandom): void {
    const survival = random.pick([0, 0.1, 0.5, 0.9, 0.99, 1]);
    for (const { at, bytes, mayGarble } of this.#unsynced) {
      if (random.chance(survival)) bytes.copy(this.#device, at);
      else if (mayGarble && random.chance(0.1)) random.bytes(bytes.length).copy(this.#device, at);
    }
    this.#unsynced = [];
    this.size = this.#durableSize = random.chance(survival) ? this.size : this.#durableSize;
    this.#device.fill(0, this.size);
    this.#device.copy(this.#cache);
  }

  /** Changes bytes behind the program's back, on the device and in the cache alike. */
  corrupt(at: number, length: number, change: (bytes: Buffer) => void): void {
    this.#absorbMappedWrites();
    const bytes = this.#cache.subarray(at, Math.min(at + length, this.size));
    change(bytes);
    bytes.copy(this.#device, at);
    for (const write of this.#unsynced) {
      const [start, end] = [
        Math.max(at, write.at),
        Math.min(at + bytes.length, write.at + SECTOR_BYTES),
      ];
      if (start < end) this.#cache.copy(write.bytes, start - write.at, start, end);
    }
    this.#showInMappings(bytes, at);
  }

  #store(bytes: Buffer, at: number, mayGarble: boolean): void {
    bytes.copy(this.#cache, at);
    this.#showInMappings(bytes, at);
    const first = at - (at % SECTOR_BYTES);
    const end = Math.ceil((at + bytes.length) / SECTOR_BYTES) * SECTOR_BYTES;
    const sectors = Buffer.from(this.#cache.subarray(first, end));
    for (let offset = 0; offset < sectors.length; offset += SECTOR_BYTES) {
      const sector = sectors.subarray(offset, offset + SECTOR_BYTES);
      this.#unsynced.push({ at: first + offset, bytes: sector, mayGarble });
    }
  }

  #showInMappings(bytes: Buffer, at: number): void {
    for (const mapping of this.#mappings.keys()) if (at < mapping.length) bytes.copy(mapping, at);
  }

  /** Nothing announces a write through a mapping, so it is found by comparing. */
  #absorbMappedWrites(): void {
    for (const [mapping, access] of this.#mappings) {
      if (access === "read") continue;
      const differs = (at: number, length: number): boolean => {
        const end = Math.min(at + length, mapping.length);
        return at < end && mapping.compare(this.#cache, at, end, at, end) !== 0;
      };
      for (let run = 0; run < mapping.length; run += COMPARE_BYTES) {
        if (!differs(run, COMPARE_BYTES)) continue;
        for (let at = run; at < run + COMPARE_BYTES; at += SECTOR_BYTES) {
          if (differs(at, SECTOR_BYTES)) {
            this.#store(mapping.subarray(at, at + SECTOR_BYTES), at, false);
          }
        }
      }
    }
  }
}
