import { copyOf } from "../bytes.ts";
import { CELL_HEADER_BYTES, compareKey, hasBlob, valueStart } from "../ordered/cell.ts";
import type { Scan } from "../ordered/scan.ts";
import { type IndexEntry, NOT_CACHED, type RangePage } from "../ordered/types.ts";
import {
  type Blob,
  cellAt,
  cellCount,
  childAt,
  childFor,
  decodeBlob,
  levelOf,
  lowerBound,
  type PageRef,
} from "./page.ts";
import type { PageCache } from "./page-cache.ts";
import type { PageFile } from "./page-file.ts";

const READ_AHEAD_PAGES = 16;
const EXTENT_PAGES = 32;

/** A branch on the way down to the current leaf, and which of its children comes next. */
interface Step {
  readonly branch: PageRef;
  next: number;
}

/** Searches pages where they lie. It waits only for a page that is not cached. */
export class TreeReader {
  readonly #file: PageFile;
  readonly #cache: PageCache;
  readonly #loading = new Map<number, Promise<Buffer>>();
  /** Each is read once at most, which bounds what warming the cache can cost. */
  readonly #extentsRead = new Set<number>();

  constructor(file: PageFile, cache: PageCache) {
    this.#file = file;
    this.#cache = cache;
  }

  peek(root: PageRef, key: Uint8Array): Buffer | undefined | typeof NOT_CACHED {
    let page = this.#cache.get(root);
    while (page && levelOf(page) > 0) page = this.#cache.get(childAt(page, childFor(page, key)));
    if (!page) return NOT_CACHED;
    const value = valueIn(page, key);
    return value === undefined || value instanceof Uint8Array ? value : NOT_CACHED;
  }

  async get(root: PageRef, key: Uint8Array): Promise<Buffer | undefined> {
    for (let ref = root; ;) {
      const page = this.#cache.get(ref) ?? (await this.#load(ref));
      if (levelOf(page) > 0) {
        ref = childAt(page, childFor(page, key));
        continue;
      }
      const value = valueIn(page, key);
      return value === undefined || value instanceof Uint8Array
        ? value
        : this.#file.readBlob(value);
    }
  }

  async scan(root: PageRef, scan: Scan): Promise<RangePage> {
    const { reverse } = scan;
    const direction = reverse ? -1 : 1;
    const from = reverse ? scan.high : scan.low;
    const found = new Gatherer(scan);
    const path: Step[] = [];
    for (let ref: PageRef | undefined = root; ref;) {
      const page: Buffer = this.#cache.get(ref) ?? (await this.#loadWithExtent(ref));
      if (levelOf(page) > 0) {
        const first = from ? childFor(page, from) : reverse ? cellCount(page) - 1 : 0;
        path.push({ branch: ref, next: first + direction });
        ref = childAt(page, first);
        continue;
      }
      ref = undefined;
      if (!found.takeFrom(page)) break;
      for (let step = path.at(-1); step && !ref; step = path.at(-1)) {
        const branch = this.#cache.get(step.branch) ?? (await this.#load(step.branch));
        if (step.next < 0 || step.next >= cellCount(branch)) {
          path.pop();
          continue;
        }
        ref = childAt(branch, step.next);
        if (levelOf(branch) === 1 && !this.#cache.get(ref)) {
          await this.#readAhead(branch, step.next, scan, found.leavesWanted);
        }
        step.next += direction;
      }
    }
    for (const { entry, blob } of found.blobs) entry.value = await this.#file.readBlob(blob);
    return { entries: found.entries, more: found.full };
  }

  /**
   * While the cache has room to spare, reads the pages around this one too. That takes the disk
   * little longer, and warms the cache many times sooner. A page that is free, stale or damaged does
   * no harm there, since no parent holds its checksum.
   */
  async #loadWithExtent(ref: PageRef): Promise<Buffer> {
    const first = ref.page - (ref.page % EXTENT_PAGES);
    if (this.#cache.room < EXTENT_PAGES || this.#extentsRead.has(first)) return this.#load(ref);
    this.#extentsRead.add(first);
    // If this fails, the read of the page alone either manages, or reports the cause.
    const pages = await this.#file.readExtent(first, EXTENT_PAGES).catch(() => []);
    for (const [found, bytes] of pages) this.#cache.offer(found, bytes);
    const own = pages.find(
      ([{ page, checksum }]) => page === ref.page && checksum === ref.checksum,
    );
    return own?.[1] ?? this.#load(ref);
  }

  /** Readers that want the same page share one read. */
  #load(ref: PageRef): Promise<Buffer> {
    let loading = this.#loading.get(ref.page);
    if (!loading) {
      loading = this.#read(ref);
      this.#loading.set(ref.page, loading);
    }
    return loading;
  }

  async #read(ref: PageRef): Promise<Buffer> {
    try {
      const page = await this.#file.readPage(ref);
      this.#cache.put(ref, page);
      return page;
    } finally {
      this.#loading.delete(ref.page);
    }
  }

  async #readAhead(branch: Buffer, from: number, scan: Scan, wanted: number): Promise<void> {
    const until = scan.reverse ? scan.low : scan.high;
    const last = until ? childFor(branch, until) : scan.reverse ? 0 : cellCount(branch) - 1;
    const count = Math.min(
      wanted,
      READ_AHEAD_PAGES,
      (scan.reverse ? from - last : last - from) + 1,
    );
    if (count < 2) return;
    const first = scan.reverse ? from - count + 1 : from;
    const leaves = Array.from({ length: count }, (_, i) => childAt(branch, first + i));
    const missing = leaves.filter((ref) => !this.#cache.get(ref));
    const pages = await this.#file.readPages(missing);
    for (const [i, ref] of missing.entries()) if (pages[i]) this.#cache.put(ref, pages[i]);
  }
}

function valueIn(leaf: Buffer, key: Uint8Array): Buffer | Blob | undefined {
  const index = lowerBound(leaf, key, 0, key.length);
  const cell = cellAt(leaf, index);
  if (index === cellCount(leaf) || compareKey(leaf, cell, key, 0, key.length) !== 0)
    return undefined;
  const start = valueStart(leaf, cell);
  if (hasBlob(leaf, cell)) return decodeBlob(leaf, start);
  return copyOf(leaf, start, cellAt(leaf, index + 1));
}

/** Gathers a scan's entries, leaf by leaf. */
class Gatherer {
  readonly entries: IndexEntry[] = [];
  /** Entries whose values are still to be read. */
  readonly blobs: { entry: { value: Buffer }; blob: Blob }[] = [];
  /** About how many more leaves would fill the page. */
  leavesWanted = 0;
  readonly #scan: Scan;
  #bytes = 0;

  constructor(scan: Scan) {
    this.#scan = scan;
  }

  get full(): boolean {
    return this.entries.length >= this.#scan.limit || this.#bytes >= this.#scan.bytesMax;
  }

  /** Returns whether to go on to the next leaf. */
  takeFrom(leaf: Buffer): boolean {
    const { low, high, reverse, limit } = this.#scan;
    const count = cellCount(leaf);
    let from = low ? lowerBound(leaf, low, 0, low.length) : 0;
    let to = high ? lowerBound(leaf, high, 0, high.length, from) : count;
    const reachesEdge = reverse ? from === 0 : to === count;
    const wanted = limit - this.entries.length;
    if (reverse) from = Math.max(from, to - wanted);
    else to = Math.min(to, from + wanted);

    // One copy for the leaf, and views into it for its keys and values.
    const first = cellAt(leaf, from);
    const { buffer, byteOffset } = copyOf(leaf, first, cellAt(leaf, to));
    const view = (start: number, end: number): Buffer =>
      Buffer.from(buffer, byteOffset + start - first, end - start);
    for (let taken = 0; taken < to - from && !this.full; taken++) {
      const index = reverse ? to - 1 - taken : from + taken;
      const cell = cellAt(leaf, index);
      const split = valueStart(leaf, cell);
      const key = view(cell + CELL_HEADER_BYTES, split);
      const entry = { key, value: view(split, cellAt(leaf, index + 1)) };
      const blob = hasBlob(leaf, cell) ? decodeBlob(leaf, split) : undefined;
      if (blob) this.blobs.push({ entry, blob });
      this.entries.push(entry);
      this.#bytes += key.length + (blob ?? entry.value).length;
    }
    this.leavesWanted = Math.ceil((limit - this.entries.length) / count);
    return reachesEdge && !this.full;
  }
}
