import { copyBytes, set16, set32, u32 } from "../bytes.ts";
import { CELL_HAS_BLOB, CELL_HEADER_BYTES, keyLength, valueStart } from "../ordered/cell.ts";
import {
  type Blob,
  cellAt,
  encodeBlob,
  OFFSET_BYTES,
  PAGE_BYTES,
  PAGE_CAPACITY,
  PAGE_HEADER_BYTES,
  PAGE_REF_BYTES,
  type PageRef,
} from "./page.ts";
import type { PageWriter } from "./page-writer.ts";

/** Two pages are held back so that the last ones can be evened out, and one more may arrive. */
const STAGED_BYTES_MAX = 3 * PAGE_BYTES;

/** Packs cells, given in key order, into the pages of one level, and gives those to the next. */
export class LevelBuilder {
  readonly level: number;
  count = 0;
  parent: LevelBuilder | undefined;
  readonly #writer: PageWriter;
  readonly #cells = Buffer.allocUnsafeSlow(STAGED_BYTES_MAX + PAGE_BYTES);
  /** For the page being merged. It shares the staged cells' memory, so copies need no views. */
  readonly source: Buffer = this.#cells.subarray(STAGED_BYTES_MAX);
  /** Where each staged cell starts, and then where the last ends. */
  readonly #starts = new Uint16Array(STAGED_BYTES_MAX / (CELL_HEADER_BYTES + OFFSET_BYTES) + 1);

  constructor(level: number, writer: PageWriter) {
    this.level = level;
    this.#writer = writer;
  }

  /** Too little for a page of its own: it should be joined with its neighbour. */
  get underfull(): boolean {
    return this.count > 0 && this.#size(this.count) < PAGE_CAPACITY / 4;
  }

  get firstChild(): PageRef {
    const at = valueStart(this.#cells, 0);
    return { page: u32(this.#cells, at), checksum: u32(this.#cells, at + 4) };
  }

  above(): LevelBuilder {
    return (this.parent ??= new LevelBuilder(this.level + 1, this.#writer));
  }

  addCell(bytes: Buffer, cell: number, end: number): void {
    this.#endCell(this.#stage(bytes, cell, end));
  }

  /** Adds the cells `[from, to)` of `source` with one copy. */
  addCells(from: number, to: number): void {
    if (from === to) return;
    const { source } = this;
    const starts = this.#starts;
    const start = cellAt(source, from);
    const end = cellAt(source, to);
    let { count } = this;
    const shift = this.#start(count) - start;
    this.#cells.copyWithin(start + shift, STAGED_BYTES_MAX + start, STAGED_BYTES_MAX + end);
    for (let i = from + 1; i < to; i++) starts[++count] = cellAt(source, i) + shift;
    this.count = count;
    this.#endCell(end + shift);
  }

  /** Adds a cell's key, with a blob for its value. */
  addBlob(bytes: Buffer, cell: number, blob: Blob): void {
    const keyEnd = this.#stageKey(bytes, cell, CELL_HAS_BLOB);
    this.#endCell(keyEnd + encodeBlob(blob).copy(this.#cells, keyEnd));
  }

  /** Adds a child, under the key of the cell that it starts with. */
  addChild(bytes: Buffer, cell: number, child: PageRef): void {
    const keyEnd = this.#stageKey(bytes, cell, 0);
    set32(this.#cells, keyEnd, child.page);
    set32(this.#cells, keyEnd + 4, child.checksum);
    this.#endCell(keyEnd + PAGE_REF_BYTES);
  }

  /** Writes all that is staged, in pages about equally full. */
  flush(): void {
    while (this.count > 0) {
      const size = this.#size(this.count);
      this.#writePage(size / Math.ceil(size / PAGE_CAPACITY));
    }
  }

  #start(index: number): number {
    return this.#starts[index] ?? 0;
  }

  /** What the first `count` cells take in a page. */
  #size(count: number): number {
    return this.#start(count) + count * OFFSET_BYTES;
  }

  #stage(bytes: Buffer, start: number, end: number): number {
    const at = this.#start(this.count);
    copyBytes(bytes, start, end, this.#cells, at);
    return at + end - start;
  }

  #stageKey(bytes: Buffer, cell: number, flags: number): number {
    const keyEnd = this.#stage(bytes, cell, valueStart(bytes, cell));
    set16(this.#cells, this.#start(this.count), keyLength(bytes, cell) | flags);
    return keyEnd;
  }

  #endCell(end: number): void {
    this.#starts[++this.count] = end;
    while (this.#size(this.count) > 2 * PAGE_CAPACITY) this.#writePage(PAGE_CAPACITY);
  }

  #writePage(targetBytes: number): void {
    const count = this.#countFor(targetBytes);
    const starts = this.#starts;
    const page = this.#writer.blankPage();
    const first = PAGE_HEADER_BYTES + (count + 1) * OFFSET_BYTES;
    const bytes = this.#start(count);
    set16(page, 0, this.level);
    set16(page, 2, count);
    for (let i = 0; i <= count; i++) {
      set16(page, PAGE_HEADER_BYTES + i * OFFSET_BYTES, first + (starts[i] ?? 0));
    }
    copyBytes(this.#cells, 0, bytes, page, first);
    page.fill(0, first + bytes);
    this.above().addChild(this.#cells, 0, this.#writer.writePage(page, this.level));

    this.#cells.copyWithin(0, bytes, this.#start(this.count));
    const left = (this.count -= count);
    for (let i = 0; i <= left; i++) starts[i] = (starts[i + count] ?? 0) - bytes;
  }

  /** The fewest cells that reach a size, or one less if those do not fit a page. */
  #countFor(targetBytes: number): number {
    let low = 1;
    for (let high = this.count; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.#size(middle) < targetBytes) low = middle + 1;
      else high = middle;
    }
    return this.#size(low) > PAGE_CAPACITY ? low - 1 : low;
  }
}
