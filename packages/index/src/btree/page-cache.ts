import { PAGE_BYTES, type PageRef } from "./page.ts";

const FRAMES_PER_SLAB = 128;

interface Frame {
  readonly bytes: Buffer;
  page: number;
  checksum: number;
  used: boolean;
}

/**
 * Pages in fixed frames, evicted by the CLOCK rule. A page from `get` is good only until the next
 * `put`, so it must not be kept across a wait.
 */
export class PageCache {
  readonly #framesMax: number;
  readonly #frames: Frame[] = [];
  readonly #byPage = new Map<number, Frame>();
  readonly #free: Frame[] = [];
  /** Pages that the checkpoint under way has replaced. They are the first to go. */
  #replaced: number[] = [];
  #hand = 0;

  constructor(bytesMax: number) {
    this.#framesMax = Math.floor(bytesMax / PAGE_BYTES);
  }

  get bytes(): number {
    return this.#frames.length * PAGE_BYTES;
  }

  /** How many pages it could take without evicting any. */
  get room(): number {
    return this.#framesMax - this.#byPage.size;
  }

  get(ref: PageRef): Buffer | undefined {
    const frame = this.#byPage.get(ref.page);
    if (frame?.checksum !== ref.checksum) return undefined;
    frame.used = true;
    return frame.bytes;
  }

  put({ page, checksum }: PageRef, bytes: Buffer): void {
    const frame = this.#byPage.get(page) ?? this.#takeFrame();
    if (!frame) return;
    frame.bytes.set(bytes);
    frame.page = page;
    frame.checksum = checksum;
    frame.used = false;
    this.#byPage.set(page, frame);
  }

  /** Takes a page that nobody asked for, if that displaces none. */
  offer(ref: PageRef, bytes: Buffer): void {
    if (this.room > 0 && !this.#byPage.has(ref.page)) this.put(ref, bytes);
  }

  markReplaced(page: number): void {
    if (this.#byPage.has(page)) this.#replaced.push(page);
  }

  endCheckpoint(committed: boolean): void {
    if (committed) for (const page of this.#replaced) this.#evict(page);
    this.#replaced = [];
  }

  #takeFrame(): Frame | undefined {
    if (this.#free.length === 0) this.#addSlab();
    while (this.#free.length === 0 && this.#frames.length > 0) {
      this.#evict(this.#replaced.pop() ?? this.#leastUsed());
    }
    return this.#free.pop();
  }

  #addSlab(): void {
    const count = Math.min(FRAMES_PER_SLAB, this.#framesMax - this.#frames.length);
    if (count === 0) return;
    const slab = Buffer.allocUnsafeSlow(count * PAGE_BYTES);
    for (let at = 0; at < slab.length; at += PAGE_BYTES) {
      const frame = {
        bytes: slab.subarray(at, at + PAGE_BYTES),
        page: 0,
        checksum: 0,
        used: false,
      };
      this.#frames.push(frame);
      this.#free.push(frame);
    }
  }

  #leastUsed(): number {
    for (;;) {
      this.#hand = (this.#hand + 1) % this.#frames.length;
      const frame = this.#frames[this.#hand];
      if (!frame?.used) return frame?.page ?? 0;
      frame.used = false;
    }
  }

  #evict(page: number): void {
    const frame = this.#byPage.get(page);
    if (!frame) return;
    this.#byPage.delete(page);
    this.#free.push(frame);
  }
}
