import { crc32c } from "@node-rs/crc32";
import { IndexError } from "../errors.ts";
import { ignore } from "../waiting.ts";
import { type Blob, PAGE_BYTES, type PageRef, pagesFor } from "./page.ts";
import type { PageCache } from "./page-cache.ts";
import { type PageFile, pageIn } from "./page-file.ts";
import type { SpaceMap } from "./space-map.ts";

/** Pages built between two turns of the event loop. */
const BATCH_PAGES = 64;
/** 16 MiB. A long checkpoint syncs as it goes, so that the disk works while pages are built. */
const PAGES_PER_SYNC = 2048;
/** 512 GiB: the list of the space map's pages must fit a meta page. */
const PAGE_COUNT_MAX = 2 ** 26;

interface Batch {
  readonly pages: number[];
  readonly contents: Buffer[];
  /** The contents that came from `blankPage`, and may be used again. */
  readonly borrowed: Buffer[];
}

/**
 * Writes one checkpoint's pages, only ever where the current checkpoint has none. One batch goes
 * to the disk while the next is built.
 */
export class PageWriter {
  /** What the new checkpoint uses. */
  readonly space: SpaceMap;
  /** Whether the leaves written from now on go into the cache. Branches always do. */
  cachesLeaves = true;
  readonly #current: SpaceMap;
  readonly #file: PageFile;
  readonly #cache: PageCache;
  readonly #blank: Buffer[] = [];
  #batch: Batch = emptyBatch();
  #writing: Promise<void> = Promise.resolve();
  /** The sync under way, or the one that failed. */
  #syncing: Promise<void> | undefined;
  #unsyncedPages = 0;
  #lastAllocated = 0;

  constructor(file: PageFile, cache: PageCache, current: SpaceMap) {
    this.#file = file;
    this.#cache = cache;
    this.#current = current;
    this.space = current.clone();
  }

  /** Time to `drain`. */
  get full(): boolean {
    return this.#batch.pages.length >= BATCH_PAGES;
  }

  /** Memory to build a page in, with anything in it. Hand it to `writePage`. */
  blankPage(): Buffer {
    return this.#blank.pop() ?? Buffer.allocUnsafeSlow(PAGE_BYTES);
  }

  writePage(bytes: Buffer, level: number): PageRef {
    const ref = { page: this.#allocate(), checksum: crc32c(bytes) };
    this.#batch.pages.push(ref.page);
    this.#batch.contents.push(bytes);
    this.#batch.borrowed.push(bytes);
    if (level > 0 || this.cachesLeaves) this.#cache.put(ref, bytes);
    else this.#cache.evict(ref.page);
    return ref;
  }

  /** The value must not change until the checkpoint ends. */
  writeBlob(value: Buffer): Blob {
    return this.#fill(this.#allocateFor(value.length), value);
  }

  /** Comes last, since the map must show its own pages. */
  writeSpaceMap(): Blob {
    const ownPagesMax = pagesFor(this.space.pageCount / 8) + 1;
    const bytes = Math.ceil((this.space.pageCount + ownPagesMax) / 8);
    const pages = this.#allocateFor(bytes);
    return this.#fill(pages, this.space.encode(bytes));
  }

  free(page: number): void {
    this.space.remove(page);
    this.#cache.markReplaced(page);
  }

  /** Waits for the previous batch, and starts writing this one. */
  async drain(): Promise<void> {
    await this.#writing;
    if (this.#unsyncedPages >= PAGES_PER_SYNC) this.#syncing ??= this.#syncMeanwhile();
    const { pages, contents, borrowed } = this.#batch;
    this.#unsyncedPages += pages.length;
    this.#batch = emptyBatch();
    this.#writing = this.#file.write(pages, contents).then(() => {
      this.#blank.push(...borrowed);
    });
    this.#writing.catch(ignore);
  }

  /** Makes every page durable. */
  async finish(): Promise<void> {
    await this.drain();
    await this.#writing;
    await this.#syncing;
    await this.#file.sync();
  }

  /**
   * A write left running could land on a page of the next attempt. Rejects if a sync failed for
   * good, since that must end writing whatever else went wrong.
   */
  async abandon(): Promise<void> {
    await this.#writing.catch(ignore);
    await this.#syncing?.catch((error: unknown) => {
      if (!(error instanceof IndexError && error.retriable)) throw error;
    });
  }

  #syncMeanwhile(): Promise<void> {
    this.#unsyncedPages = 0;
    const syncing = this.#file.sync();
    syncing.then(() => (this.#syncing = undefined), ignore);
    return syncing;
  }

  #fill(pages: number[], value: Buffer): Blob {
    for (const [i, page] of pages.entries()) {
      const part = pageIn(value, i);
      this.#batch.pages.push(page);
      this.#batch.contents.push(
        part.length < PAGE_BYTES ? Buffer.concat([part], PAGE_BYTES) : part,
      );
    }
    return { length: value.length, checksum: crc32c(value), pages };
  }

  #allocateFor(bytes: number): number[] {
    return Array.from({ length: pagesFor(bytes) }, () => this.#allocate());
  }

  /** Lowest first, so that the file grows only when nothing in it is free. */
  #allocate(): number {
    const page = this.#current.firstFree(this.#lastAllocated + 1);
    if (page >= PAGE_COUNT_MAX) {
      const message = `${this.#file.path} has reached its limit of 512 GiB. Keep less in it.`;
      throw new IndexError("INDEX_TOO_LARGE", message, { file: this.#file.path });
    }
    this.space.add(page);
    return (this.#lastAllocated = page);
  }
}

function emptyBatch(): Batch {
  return { pages: [], contents: [], borrowed: [] };
}
