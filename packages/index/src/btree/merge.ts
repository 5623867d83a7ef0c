import { setImmediate as nextTurn } from "node:timers/promises";
import {
  CELL_HEADER_BYTES,
  compareCells,
  hasBlob,
  keyLength,
  valueStart,
} from "../ordered/cell.ts";
import type { WriteBuffer } from "../ordered/write-buffer.ts";
import { LevelBuilder } from "./level-builder.ts";
import type { Tree } from "./meta.ts";
import {
  cellAt,
  cellCount,
  childAt,
  decodeBlob,
  INLINE_CELL_BYTES_MAX,
  lowerBound,
  PAGE_BYTES,
  type PageRef,
} from "./page.ts";
import type { PageCache } from "./page-cache.ts";
import type { PageFile } from "./page-file.ts";
import type { PageWriter } from "./page-writer.ts";

const READ_AHEAD_PAGES = 32;
/**
 * Deletes fill no pages, so the writer's waits alone would not let the event loop turn. So many take
 * about a millisecond.
 */
const CHANGES_PER_TURN = 1024;

/**
 * Builds the next tree from the current one and sorted changes, in one pass from left to right.
 * A subtree without changes is adopted whole; everything else is packed into new pages. Splits,
 * joins and changes of height all fall out of the packing.
 */
export class Merge {
  readonly #file: PageFile;
  readonly #cache: PageCache;
  readonly #writer: PageWriter;
  readonly #changes: WriteBuffer;
  readonly #cells: Int32Array;
  readonly #leaves: LevelBuilder;
  /** A copy of the page being merged at each level, since the cache may reuse its frame. */
  readonly #copies: Buffer[];
  readonly #readAhead = new Map<number, Buffer | undefined>();
  /** The first change not yet applied. */
  #next = 0;
  #entriesAdded = 0;

  constructor(file: PageFile, cache: PageCache, writer: PageWriter, changes: WriteBuffer) {
    this.#file = file;
    this.#cache = cache;
    this.#writer = writer;
    this.#changes = changes;
    this.#cells = changes.sortedCells();
    this.#leaves = new LevelBuilder(0, writer);
    this.#copies = [this.#leaves.source];
  }

  async into(tree: Tree): Promise<Tree> {
    const end = this.#cells.length;
    if (end === 0) return tree;
    if (tree.root) await this.#rewrite(tree.root, tree.height - 1, end);
    else await this.#mergeLeaf(this.#leaves.source.fill(0), end);

    const entries = tree.entries + this.#entriesAdded;
    for (let builder = this.#leaves; !isEmpty(builder); builder = builder.above()) {
      if (builder.level > 0 && builder.count === 1 && isEmpty(builder.parent)) {
        return { root: builder.firstChild, height: builder.level, entries };
      }
      builder.flush();
    }
    return { root: undefined, height: 0, entries };
  }

  /** Replaces a page, applying the changes before `end`. */
  async #rewrite(ref: PageRef, level: number, end: number): Promise<void> {
    const page = (this.#copies[level] ??= Buffer.allocUnsafeSlow(PAGE_BYTES));
    const cached = this.#cache.get(ref);
    page.set(cached ?? this.#readAhead.get(ref.page) ?? (await this.#file.readPage(ref)));
    // Otherwise scattered changes would fill the cache with leaves that nobody reads.
    if (level === 0) this.#writer.cachesLeaves = cached !== undefined;
    this.#writer.free(ref.page);
    await (level === 0 ? this.#mergeLeaf(page, end) : this.#mergeBranch(page, level, end));
    if (this.#writer.full) await this.#writer.drain();
  }

  async #mergeBranch(branch: Buffer, level: number, end: number): Promise<void> {
    const ends = this.#divide(branch, end);
    for (const [i, childEnd] of ends.entries()) {
      const child = childAt(branch, i);
      if (childEnd === this.#next) {
        const builder = this.#flushBelow(level);
        builder?.addCell(branch, cellAt(branch, i), cellAt(branch, i + 1));
        if (builder) continue;
      } else if (level === 1 && !this.#readAhead.has(child.page) && !this.#cache.get(child)) {
        await this.#readLeaves(branch, i, ends);
      }
      await this.#rewrite(child, level - 1, childEnd);
    }
  }

  /** For each child, the end of the changes that belong under it. */
  #divide(branch: Buffer, end: number): number[] {
    const ends: number[] = [];
    for (let i = 1, low = this.#next; i < cellCount(branch); i++) {
      for (let high = end; low < high;) {
        const middle = (low + high) >>> 1;
        const change = this.#cells[middle] ?? 0;
        if (compareCells(this.#changes.arena, change, branch, cellAt(branch, i)) < 0) {
          low = middle + 1;
        } else high = middle;
      }
      ends.push(low);
    }
    ends.push(end);
    return ends;
  }

  /**
   * Readies a level to adopt a subtree, by writing what is staged beneath it. Gives up when that
   * would make an underfull page: the subtree is then opened, and its first page fills it.
   */
  #flushBelow(level: number): LevelBuilder | undefined {
    let builder = this.#leaves;
    for (; builder.level < level; builder = builder.above()) {
      if (builder.underfull) return undefined;
      builder.flush();
    }
    return builder;
  }

  /** Reads the next leaves that have changes together, rather than waiting for each. */
  async #readLeaves(branch: Buffer, from: number, ends: readonly number[]): Promise<void> {
    const refs: PageRef[] = [];
    for (let i = from; i < ends.length && refs.length < READ_AHEAD_PAGES; i++) {
      const child = childAt(branch, i);
      if (ends[i] !== ends[i - 1] && !this.#cache.get(child)) refs.push(child);
    }
    const pages = await this.#file.readPages(refs);
    this.#readAhead.clear();
    refs.forEach((ref, i) => this.#readAhead.set(ref.page, pages[i]));
  }

  async #mergeLeaf(leaf: Buffer, end: number): Promise<void> {
    const { arena } = this.#changes;
    const count = cellCount(leaf);
    let kept = 0;
    while (this.#next < end) {
      const change = this.#cells[this.#next++] ?? 0;
      const at = lowerBound(
        leaf,
        arena,
        change + CELL_HEADER_BYTES,
        keyLength(arena, change),
        kept,
      );
      this.#leaves.addCells(kept, at);
      kept = at;
      if (at < count && compareCells(leaf, cellAt(leaf, at), arena, change) === 0) {
        this.#discard(leaf, cellAt(leaf, kept++));
      }
      if (!this.#changes.isDelete(change)) this.#add(change);
      if (this.#writer.full) await this.#writer.drain();
      if (this.#next % CHANGES_PER_TURN === 0) await nextTurn();
    }
    this.#leaves.addCells(kept, count);
  }

  #discard(leaf: Buffer, cell: number): void {
    this.#entriesAdded--;
    if (!hasBlob(leaf, cell)) return;
    for (const page of decodeBlob(leaf, valueStart(leaf, cell)).pages) this.#writer.free(page);
  }

  #add(change: number): void {
    const { arena } = this.#changes;
    const start = valueStart(arena, change);
    const end = start + this.#changes.valueLength(change);
    this.#entriesAdded++;
    if (end - change <= INLINE_CELL_BYTES_MAX) this.#leaves.addCell(arena, change, end);
    else this.#leaves.addBlob(arena, change, this.#writer.writeBlob(arena.subarray(start, end)));
  }
}

/** Whether nothing is staged at this level or any above it. */
function isEmpty(builder: LevelBuilder | undefined): boolean {
  return !builder || (builder.count === 0 && isEmpty(builder.parent));
}
