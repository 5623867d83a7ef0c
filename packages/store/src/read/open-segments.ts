import { readAround, salvageBytes } from "../disk/bad-blocks.ts";
import { BLOCK_BYTES, type Disk, type DiskFile, type Mapping } from "../disk/disk.ts";
import { blockCeiling, blockFloor } from "../format/numbers.ts";
import type { Segment } from "../segments/segment.ts";
import { Signal } from "../signal.ts";
import { Demand } from "./demand.ts";

/** A segment that is open for reading. */
export class OpenSegment {
  readonly segment: Segment;
  /** While a segment takes direct writes, the page cache cannot be trusted with it. */
  readonly direct: boolean;
  /** Reads under way, and leases. */
  users = 0;
  leases = 0;
  /** Where the last lease ended, which tells a sequential reader from a random one. */
  leasedTo = -1;
  /** Since it was opened. */
  leasedBytes = 0;
  readonly demand = new Demand();
  readonly #disk: Disk;
  readonly #file: Promise<DiskFile>;
  #mapping: Mapping | undefined;

  constructor(disk: Disk, segment: Segment, direct: boolean) {
    this.#disk = disk;
    this.segment = segment;
    this.direct = direct;
    this.#file = disk.open(segment.path, "read", { direct });
  }

  get mapped(): boolean {
    return this.#mapping !== undefined;
  }

  async opened(): Promise<void> {
    await this.#file;
  }

  async read(start: number, end: number): Promise<Buffer> {
    const file = await this.#file;
    if (!this.direct) return salvageBytes(file, start - this.segment.start, end - start);
    const from = blockFloor(start);
    const blocks = this.#disk.alignedMemory(Math.max(blockCeiling(end) - from, BLOCK_BYTES));
    await readAround(file, blocks, from - this.segment.start);
    return blocks.subarray(start - from, end - from);
  }

  async mapping(): Promise<Mapping> {
    const file = await this.#file;
    const bytes = this.segment.end - this.segment.start;
    // Touching a page beyond the end of its file raises SIGBUS.
    if (!this.#mapping && (await file.size()) < bytes) throw new RangeError("The file is short.");
    return (this.#mapping ??= file.map(bytes, "read"));
  }

  async close(): Promise<void> {
    const file = await this.#file;
    await this.#mapping?.unmap().catch(() => {});
    await file.close();
  }
}

/** Bounds the descriptors and mappings of readers: the least recently used segment is closed. */
export class OpenSegments {
  readonly #disk: Disk;
  readonly #limit: number;
  /** In the order of their last use. */
  readonly #current = new Map<Segment, OpenSegment>();
  /** No longer handed out. Each closes when its last user is done. */
  readonly #retired = new Set<OpenSegment>();
  readonly #closing = new Set<Promise<void>>();
  readonly #freed = new Signal();
  #leased = 0;

  constructor(disk: Disk, limit: number) {
    this.#disk = disk;
    this.#limit = limit;
  }

  isMapped(segment: Segment): boolean {
    return this.#current.get(segment)?.mapped ?? false;
  }

  /** `choose` is asked at the last moment whether to read directly, and may throw. */
  async use<T>(
    segment: Segment,
    choose: () => { direct: boolean },
    read: (open: OpenSegment) => Promise<T>,
  ): Promise<T> {
    let open = this.#take(segment, choose().direct);
    for (; !open; open = this.#take(segment, choose().direct)) await this.#freed.next();
    try {
      await open.opened().catch((error: unknown) => {
        this.#retire(open);
        throw error;
      });
      return await read(open);
    } finally {
      this.#leave(open);
    }
  }

  /** Leases may hold half of the places, so that readers always find one. */
  mayLease(open: OpenSegment): boolean {
    return open.leases > 0 || this.#leased < Math.floor(this.#limit / 2);
  }

  /** Keeps a segment in use open until the returned function is called, if `mayLease`. */
  lease(open: OpenSegment): (() => void) | undefined {
    if (!this.mayLease(open)) return undefined;
    if (open.leases++ === 0) this.#leased++;
    open.users++;
    return () => {
      if (--open.leases === 0) this.#leased--;
      this.#leave(open);
    };
  }

  /** Closes these segments: now, or when their last lease ends. */
  async forget(segments: readonly Segment[]): Promise<void> {
    const leaving = segments.flatMap((segment) => this.#current.get(segment) ?? []);
    for (const open of leaving) this.#retire(open);
    while (leaving.some((open) => open.users > open.leases)) await this.#freed.next();
    await Promise.all(this.#closing);
  }

  #take(segment: Segment, direct: boolean): OpenSegment | undefined {
    let open = this.#current.get(segment);
    if (open && open.direct !== direct) {
      this.#retire(open);
      open = undefined;
    }
    if (!open && !this.#makeRoom()) return undefined;
    open ??= new OpenSegment(this.#disk, segment, direct);
    this.#current.delete(segment);
    this.#current.set(segment, open);
    open.users++;
    return open;
  }

  #makeRoom(): boolean {
    if (this.#current.size + this.#retired.size + this.#closing.size < this.#limit) return true;
    for (const open of this.#current.values()) {
      if (open.users > 0) continue;
      this.#retire(open);
      break;
    }
    return false;
  }

  #leave(open: OpenSegment): void {
    open.users--;
    this.#closeIfDone(open);
    this.#freed.notify();
  }

  #retire(open: OpenSegment): void {
    if (this.#current.get(open.segment) !== open) return;
    this.#current.delete(open.segment);
    this.#retired.add(open);
    this.#closeIfDone(open);
  }

  #closeIfDone(open: OpenSegment): void {
    if (open.users > 0 || !this.#retired.delete(open)) return;
    const closed = (): void => {
      this.#closing.delete(closing);
      this.#freed.notify();
    };
    const closing = open.close().then(closed, closed);
    this.#closing.add(closing);
  }
}
