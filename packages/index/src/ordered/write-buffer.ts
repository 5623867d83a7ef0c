import { copyBytes, copyOf, i32, NO_BYTES, set16, set32 } from "../bytes.ts";
import { CELL_HEADER_BYTES, compareKey, valueStart } from "./cell.ts";

const DELETED = -1;
const LENGTH_BYTES = 4;
const RUN_CELLS = 256;
/** A cell's place in its run, which may be half empty. */
const SLOT_BYTES = 8;
const ARENA_BYTES_MIN = 128 * 1024;

/** Where cells are in the arena, in key order. */
interface Run {
  readonly cells: Int32Array;
  count: number;
}

/**
 * Sorted writes in memory: cells appended to one arena, each after its value's length, and short
 * sorted runs of their places. The garbage collector sees one object per few hundred keys.
 */
export class WriteBuffer {
  /** The buffer that took over when a checkpoint froze this one. */
  newer: WriteBuffer | undefined;
  arena: Buffer = NO_BYTES;
  count = 0;
  #end = 0;
  readonly #runs: Run[] = [];

  get bytes(): number {
    return this.#end + this.count * SLOT_BYTES;
  }

  /** Records a put, or a delete when there is no value. */
  set(key: Uint8Array, value: Uint8Array | undefined): void {
    const runIndex = this.#runFor(key);
    const run = (this.#runs[runIndex] ??= { cells: new Int32Array(RUN_CELLS), count: 0 });
    const slot = this.#slotFor(run, key);
    const cell = this.#cellIfEqual(run, slot, key);
    if (cell === undefined) {
      run.cells.copyWithin(slot + 1, slot, run.count++);
      run.cells[slot] = this.#append(key, value);
      this.count++;
      if (run.count === RUN_CELLS) this.#split(run, runIndex);
    } else if ((value?.length ?? DELETED) <= this.valueLength(cell)) {
      // In place, so that a counter written a million times costs one cell.
      this.#setValue(cell, value);
    } else {
      run.cells[slot] = this.#append(key, value);
    }
  }

  /** The cell with this key, if it was written here. */
  find(key: Uint8Array): number | undefined {
    const run = this.#runs[this.#runFor(key)];
    return run && this.#cellIfEqual(run, this.#slotFor(run, key), key);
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
    const cells = new Int32Array(this.count);
    let at = 0;
    for (const run of this.#runs) {
      cells.set(run.cells.subarray(0, run.count), at);
      at += run.count;
    }
    return cells;
  }

  /**
   * Gives the cells from `key` upwards, or those below it downwards, one a call. With no key it
   * gives all of them. The buffer must not change meanwhile.
   */
  walk(key: Uint8Array | undefined, reverse: boolean): () => number | undefined {
    const runs = this.#runs;
    let runIndex = key ? this.#runFor(key) : reverse ? runs.length - 1 : 0;
    let run = runs[runIndex];
    let slot = !run ? 0 : key ? this.#slotFor(run, key) : reverse ? run.count : 0;
    return () => {
      if (run && slot === (reverse ? 0 : run.count)) {
        run = runs[(runIndex += reverse ? -1 : 1)];
        slot = reverse ? (run?.count ?? 0) : 0;
      }
      return run?.cells[reverse ? --slot : slot++];
    };
  }

  /** The last run that starts at or before the key, or else the first. */
  #runFor(key: Uint8Array): number {
    let low = 1;
    let high = this.#runs.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const first = this.#runs[middle]?.cells[0] ?? 0;
      if (compareKey(this.arena, first, key, 0, key.length) <= 0) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  /** The first slot whose key is not below this one. */
  #slotFor({ cells, count }: Run, key: Uint8Array): number {
    let low = 0;
    let high = count;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compareKey(this.arena, cells[middle] ?? 0, key, 0, key.length) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #cellIfEqual(run: Run, slot: number, key: Uint8Array): number | undefined {
    if (slot === run.count) return undefined;
    const cell = run.cells[slot] ?? 0;
    return compareKey(this.arena, cell, key, 0, key.length) === 0 ? cell : undefined;
  }

  #split(run: Run, runIndex: number): void {
    run.count = RUN_CELLS / 2;
    const cells = run.cells.slice().copyWithin(0, run.count);
    this.#runs.splice(runIndex + 1, 0, { cells, count: run.count });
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
