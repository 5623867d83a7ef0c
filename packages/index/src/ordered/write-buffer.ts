import { copyBytes, copyOf, i32, NO_BYTES, set16, set32 } from "../bytes.ts";
import { CELL_HEADER_BYTES, valueStart } from "./cell.ts";
import { SLOT_BYTES, SortedCells } from "./sorted-cells.ts";

const DELETED = -1;
const LENGTH_BYTES = 4;
const ARENA_BYTES_MIN = 128 * 1024;

/**
 * Sorted writes in memory: cells appended to one arena, each after its value's length. The garbage
 * collector sees one object per hundred keys.
 */
export class WriteBuffer {
  /** The buffer that took over when a checkpoint froze this one. */
  newer: WriteBuffer | undefined;
  arena: Buffer = NO_BYTES;
  #end = 0;
  readonly #cells = new SortedCells();

  get count(): number {
    return this.#cells.count;
  }

  get bytes(): number {
    return this.#end + this.count * SLOT_BYTES;
  }

  /** Records a put, or a delete when there is no value. */
  set(key: Uint8Array, value: Uint8Array | undefined): void {
    const cell = this.#cells.seek(this.arena, key);
    if (cell === undefined) {
      this.#cells.insert(key, this.#append(key, value));
    } else if ((value?.length ?? DELETED) <= this.valueLength(cell)) {
      // In place, so that a counter written a million times costs one cell.
      this.#setValue(cell, value);
    } else {
      this.#cells.replace(this.#append(key, value));
    }
  }

  /** The cell with this key, if it was written here. */
  find(key: Uint8Array): number | undefined {
    return this.#cells.seek(this.arena, key);
  }

  isDelete(cell: number): boolean {
    return this.valueLength(cell) === DELETED;
  }

  valueLength(cell: number): number {
    return i32(this.arena, cell - LENGTH_BYTES);
  }

  /** The value where it lies, which the next write may change. */
  valueView(cell: number): Buffer | undefined {
    if (this.isDelete(cell)) return undefined;
    const start = valueStart(this.arena, cell);
    return this.arena.subarray(start, start + this.valueLength(cell));
  }

  valueCopy(cell: number): Buffer | undefined {
    if (this.isDelete(cell)) return undefined;
    const start = valueStart(this.arena, cell);
    return copyOf(this.arena, start, start + this.valueLength(cell));
  }

  /** Every cell, in key order. */
  sortedCells(): Int32Array {
    return this.#cells.all();
  }

  walk(key: Uint8Array | undefined, reverse: boolean): () => number | undefined {
    return this.#cells.walk(this.arena, key, reverse);
  }

  #append(key: Uint8Array, value: Uint8Array | undefined): number {
    const cell = this.#end + LENGTH_BYTES;
    const end = cell + CELL_HEADER_BYTES + key.length + (value?.length ?? 0);
    if (end > this.arena.length) this.#grow(end);
    set16(this.arena, cell, key.length);
    copyBytes(key, 0, key.length, this.arena, cell + CELL_HEADER_BYTES);
    this.#setValue(cell, value);
    this.#end = end;
    return cell;
  }

  #setValue(cell: number, value: Uint8Array | undefined): void {
    set32(this.arena, cell - LENGTH_BYTES, value?.length ?? DELETED);
    if (value) copyBytes(value, 0, value.length, this.arena, valueStart(this.arena, cell));
  }

  /** Grows fourfold to copy seldom: the part never written takes no real memory. */
  #grow(bytes: number): void {
    let capacity = ARENA_BYTES_MIN;
    while (capacity < bytes) capacity *= 4;
    const arena = Buffer.allocUnsafeSlow(capacity);
    this.arena.copy(arena, 0, 0, this.#end);
    this.arena = arena;
  }
}
