import { PAGE_BYTES, type PageRef } from "./page.ts";

const FRAMES_PER_SLAB = 128;
const FRAMES_MAX = 2 ** 22;
/** No frame has this number, so that fresh arrays need no filling. */
const NONE = 0;
/** A frame's fields in `#fields`. `next` is the next frame in its bucket. */
const FIELD = { page: 0, checksum: 1, next: 2, used: 3, count: 4 } as const;

/**
 * Pages in fixed frames, evicted by the CLOCK rule. A page from `get` is good only until the next
 * `put`, so it must not be kept across a wait.
 *
 * A look-up's time goes to the processor's cache misses, so the table is flat arrays and no `Map`.
 */
export class PageCache {
  readonly #framesMax: number;
  /** By frame number, from 1. */
  readonly #frames: (Buffer | undefined)[] = [undefined];
  readonly #fields: Int32Array;
  /** By the low bits of a page's number: the first frame in a chain. */
  readonly #buckets: Int32Array;
  readonly #free: number[] = [];
  /** Pages that the checkpoint under way has replaced. They are the first to go. */
  #replaced: number[] = [];
  #hand = 0;

  constructor(bytesMax: number) {
    this.#framesMax = Math.min(Math.floor(bytesMax / PAGE_BYTES), FRAMES_MAX);
    this.#fields = new Int32Array((this.#framesMax + 1) * FIELD.count);
    this.#buckets = new Int32Array(2 ** Math.ceil(Math.log2(this.#framesMax + 1)));
  }

  get bytes(): number {
    return this.#count * PAGE_BYTES;
  }

  /** How many pages it could take without evicting any. */
  get room(): number {
    return this.#framesMax - this.#count + this.#free.length;
  }

  get #count(): number {
    return this.#frames.length - 1;
  }

  get(ref: PageRef): Buffer | undefined {
    const frame = this.#find(ref.page);
    if (frame === NONE || this.#read(frame, FIELD.checksum) !== (ref.checksum | 0))
      return undefined;
    this.#write(frame, FIELD.used, 1);
    return this.#frames[frame];
  }

  put({ page, checksum }: PageRef, bytes: Buffer): void {
    this.evict(page);
    const frame = this.#takeFrame();
    if (frame === NONE) return;
    const bucket = this.#bucketOf(page);
    this.#frames[frame]?.set(bytes);
    this.#fields.set([page, checksum, this.#buckets[bucket] ?? NONE, 0], frame * FIELD.count);
    this.#buckets[bucket] = frame;
  }

  /** Takes a page that nobody asked for, if that displaces none. */
  offer(ref: PageRef, bytes: Buffer): void {
    if (this.room > 0 && this.#find(ref.page) === NONE) this.put(ref, bytes);
  }

  evict(page: number): void {
    const frame = this.#find(page);
    if (frame === NONE) return;
    const bucket = this.#bucketOf(page);
    const next = this.#read(frame, FIELD.next);
    let before = this.#buckets[bucket] ?? NONE;
    if (before === frame) this.#buckets[bucket] = next;
    else {
      while (this.#read(before, FIELD.next) !== frame) before = this.#read(before, FIELD.next);
      this.#write(before, FIELD.next, next);
    }
    this.#free.push(frame);
  }

  markReplaced(page: number): void {
    if (this.#find(page) !== NONE) this.#replaced.push(page);
  }

  endCheckpoint(committed: boolean): void {
    if (committed) for (const page of this.#replaced) this.evict(page);
    this.#replaced = [];
  }

  #find(page: number): number {
    let frame = this.#buckets[this.#bucketOf(page)] ?? NONE;
    while (frame !== NONE && this.#read(frame, FIELD.page) !== (page | 0)) {
      frame = this.#read(frame, FIELD.next);
    }
    return frame;
  }

  #takeFrame(): number {
    if (this.#free.length === 0) this.#addSlab();
    while (this.#free.length === 0 && this.#count > 0) {
      this.evict(this.#replaced.pop() ?? this.#leastUsed());
    }
    return this.#free.pop() ?? NONE;
  }

  #addSlab(): void {
    const count = Math.min(FRAMES_PER_SLAB, this.#framesMax - this.#count);
    if (count === 0) return;
    const slab = Buffer.allocUnsafeSlow(count * PAGE_BYTES);
    for (let at = 0; at < slab.length; at += PAGE_BYTES) {
      this.#frames.push(slab.subarray(at, at + PAGE_BYTES));
      this.#free.push(this.#count);
    }
  }

  /** Only when no frame is free, so that each holds a page. */
  #leastUsed(): number {
    for (;;) {
      this.#hand = (this.#hand % this.#count) + 1;
      if (this.#read(this.#hand, FIELD.used) === 0) return this.#read(this.#hand, FIELD.page);
      this.#write(this.#hand, FIELD.used, 0);
    }
  }

  #bucketOf(page: number): number {
    return page & (this.#buckets.length - 1);
  }

  #read(frame: number, field: number): number {
    return this.#fields[frame * FIELD.count + field] ?? 0;
  }

  #write(frame: number, field: number, value: number): void {
    this.#fields[frame * FIELD.count + field] = value;
  }
}
