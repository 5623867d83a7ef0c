import { IndexError } from "../errors.ts";
import type { Scan } from "../ordered/scan.ts";
import type { Storage } from "../ordered/storage.ts";
import type { NOT_CACHED, RangePage } from "../ordered/types.ts";
import type { WriteBuffer } from "../ordered/write-buffer.ts";
import { Users } from "../waiting.ts";
import { Merge } from "./merge.ts";
import { encodeMeta, type Meta } from "./meta.ts";
import { PAGE_BYTES } from "./page.ts";
import { PageCache } from "./page-cache.ts";
import type { PageFile } from "./page-file.ts";
import { PageWriter } from "./page-writer.ts";
import { TreeReader } from "./reader.ts";
import type { SpaceMap } from "./space-map.ts";
import type { TreeStats } from "./types.ts";
import { verifyTree } from "./verify.ts";

export interface OpenedTree {
  readonly file: PageFile;
  readonly meta: Meta;
  /** The meta page that `meta` was read from. */
  readonly slot: number;
  readonly space: SpaceMap;
  readonly release: () => Promise<void>;
}

/** A copy-on-write B+tree: a commit writes new pages beside the old, then switches the root. */
export class TreeStorage implements Storage {
  readonly path: string;
  readonly close: () => Promise<void>;
  readonly #file: PageFile;
  readonly #cache: PageCache;
  readonly #reader: TreeReader;
  #meta: Meta;
  #space: SpaceMap;
  #readers = new Users();
  #readersOfPrevious = new Users();
  /** Set while the two meta pages may differ on disk: the one that is safe to write first. */
  #unsettledSlot: number | undefined;

  constructor({ file, meta, slot, space, release }: OpenedTree, cacheBytes: number) {
    this.path = file.path;
    this.close = release;
    this.#file = file;
    this.#meta = meta;
    this.#space = space;
    this.#unsettledSlot = slot;
    this.#cache = new PageCache(cacheBytes);
    this.#reader = new TreeReader(file, this.#cache);
  }

  get mark(): Buffer | undefined {
    return this.#meta.generation === 0 ? undefined : this.#meta.mark;
  }

  /** Makes what opening found durable. A full disk only puts that off until the next commit. */
  async start(): Promise<void> {
    try {
      await this.#settle();
    } catch (error) {
      if (!(error instanceof IndexError && error.retriable)) throw error;
    }
  }

  peek(key: Uint8Array): Buffer | undefined | typeof NOT_CACHED {
    return this.#meta.root && this.#reader.peek(this.#meta.root, key);
  }

  async get(key: Uint8Array): Promise<Buffer | undefined> {
    return this.#meta.root && this.#holding(this.#reader.get(this.#meta.root, key));
  }

  scan(scan: Scan): Promise<RangePage> {
    if (!this.#meta.root) return Promise.resolve({ entries: [], more: false });
    return this.#holding(this.#reader.scan(this.#meta.root, scan));
  }

  async commit(
    changes: WriteBuffer,
    mark: Buffer,
    before: Promise<unknown> | undefined,
  ): Promise<void> {
    // The previous checkpoint's pages are about to be reused, so nothing may still lead to them.
    await this.#settle();
    await this.#readersOfPrevious.gone();

    const writer = new PageWriter(this.#file, this.#cache, this.#space);
    let meta: Meta;
    try {
      meta = await this.#writeTree(writer, changes, mark);
      await before;
      this.#unsettledSlot = 0;
      await this.#writeMeta(meta, 0);
    } catch (error) {
      this.#cache.endCheckpoint(false);
      await writer.abandon();
      throw error;
    }
    this.#meta = meta;
    this.#space = writer.space;
    this.#cache.endCheckpoint(true);
    this.#readersOfPrevious = this.#readers;
    this.#readers = new Users();
    await this.#writeMeta(meta, 1);
    this.#unsettledSlot = undefined;
  }

  async verify(): Promise<{ entries: number }> {
    await verifyTree(this.#file, this.#meta);
    return { entries: this.#meta.entries };
  }

  stats(): TreeStats {
    const { entries, height, pageCount } = this.#meta;
    return {
      entries,
      height,
      fileBytes: pageCount * PAGE_BYTES,
      freeBytes: (pageCount - this.#space.usedPages) * PAGE_BYTES,
      cacheBytes: this.#cache.bytes,
      pagesRead: this.#file.pagesRead,
      pagesWritten: this.#file.pagesWritten,
    };
  }

  async #holding<T>(read: Promise<T>): Promise<T> {
    const readers = this.#readers;
    readers.enter();
    try {
      return await read;
    } finally {
      readers.leave();
    }
  }

  async #writeTree(writer: PageWriter, changes: WriteBuffer, mark: Buffer): Promise<Meta> {
    const current = this.#meta;
    const merge = new Merge(this.#file, this.#cache, writer, changes);
    const { root, height, entries } = await merge.into(current);
    for (const page of current.spaceMap.pages) writer.free(page);
    const spaceMap = writer.writeSpaceMap();
    await writer.finish();
    const { pageCount } = writer.space;
    return { root, height, entries, generation: current.generation + 1, pageCount, mark, spaceMap };
  }

  async #settle(): Promise<void> {
    const slot = this.#unsettledSlot;
    if (slot === undefined) return;
    await this.#writeMeta(this.#meta, slot);
    await this.#writeMeta(this.#meta, 1 - slot);
    this.#unsettledSlot = undefined;
  }

  async #writeMeta(meta: Meta, slot: number): Promise<void> {
    await this.#file.write([slot], [encodeMeta(meta)]);
    await this.#file.sync();
  }
}
