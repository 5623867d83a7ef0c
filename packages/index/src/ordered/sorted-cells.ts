import { compareKey } from "./cell.ts";

const RUN_CELLS = 128;
/** A cell's place and its head, in a run that may be half empty. */
export const SLOT_BYTES = 16;

interface Run {
  /** Pairs of a head and a cell, in key order. */
  readonly slots: Int32Array;
  count: number;
}

/**
 * The places of an arena's cells in key order, as short sorted runs. Beside each place is its
 * key's head, which settles most comparisons without a cache miss in the arena.
 */
export class SortedCells {
  count = 0;
  readonly #runs: Run[] = [];
  /** The first slot of every run, so that choosing a run touches none. */
  readonly #firsts: number[] = [];
  /** Where the last `seek` ended. */
  #run = 0;
  #slot = 0;

  /** Goes to where the key is or belongs, and returns its cell if it is there. */
  seek(arena: Buffer, key: Uint8Array): number | undefined {
    const head = headOf(key);
    const firsts = this.#firsts;
    let low = 1;
    for (let high = this.#runs.length; low < high;) {
      const middle = (low + high) >>> 1;
      const other = firsts[2 * middle] ?? 0;
      const atOrBefore =
        other === head
          ? compareKey(arena, firsts[2 * middle + 1] ?? 0, key, 0, key.length) <= 0
          : other < head;
      if (atOrBefore) low = middle + 1;
      else high = middle;
    }
    this.#run = low - 1;
    this.#slot = 0;
    const run = this.#runs[low - 1];
    return run && this.#seekIn(run, arena, key, head);
  }

  /** Gives the key that the last `seek` found another cell. */
  replace(cell: number): void {
    const run = this.#runs[this.#run];
    if (run) run.slots[2 * this.#slot + 1] = cell;
  }

  /** Adds the key that the last `seek` did not find. */
  insert(key: Uint8Array, cell: number): void {
    const run = this.#runs[this.#run] ?? this.#addRun(0, new Int32Array(2 * RUN_CELLS), 0);
    const at = 2 * this.#slot;
    if (this.#slot < run.count) run.slots.copyWithin(at + 2, at, 2 * run.count);
    run.slots[at] = headOf(key);
    run.slots[at + 1] = cell;
    this.count++;
    if (++run.count < RUN_CELLS) return;
    run.count = RUN_CELLS / 2;
    this.#addRun(this.#run + 1, run.slots.slice().copyWithin(0, RUN_CELLS), run.count);
  }

  all(): Int32Array {
    const cells = new Int32Array(this.count);
    let at = 0;
    for (const { slots, count } of this.#runs) {
      for (let slot = 0; slot < count; slot++) cells[at++] = slots[2 * slot + 1] ?? 0;
    }
    return cells;
  }

  /**
   * Gives the cells from `key` upwards, or those below it downwards, one a call. With no key it
   * gives all of them. Nothing may be inserted meanwhile.
   */
  walk(arena: Buffer, key: Uint8Array | undefined, reverse: boolean): () => number | undefined {
    const runs = this.#runs;
    if (key) this.seek(arena, key);
    let runIndex = key ? this.#run : reverse ? runs.length - 1 : 0;
    let run = runs[runIndex];
    let slot = key ? this.#slot : reverse ? (run?.count ?? 0) : 0;
    return () => {
      if (run && slot === (reverse ? 0 : run.count)) {
        run = runs[(runIndex += reverse ? -1 : 1)];
        slot = reverse ? (run?.count ?? 0) : 0;
      }
      return run?.slots[2 * (reverse ? --slot : slot++) + 1];
    };
  }

  #seekIn({ slots, count }: Run, arena: Buffer, key: Uint8Array, head: number): number | undefined {
    let low = 0;
    for (let high = count; low < high;) {
      const middle = (low + high) >>> 1;
      const other = slots[2 * middle] ?? 0;
      let below = other < head;
      if (other === head) {
        const cell = slots[2 * middle + 1] ?? 0;
        const order = compareKey(arena, cell, key, 0, key.length);
        if (order === 0) {
          this.#slot = middle;
          return cell;
        }
        below = order < 0;
      }
      if (below) low = middle + 1;
      else high = middle;
    }
    this.#slot = low;
    return undefined;
  }

  #addRun(index: number, slots: Int32Array, count: number): Run {
    const run = { slots, count };
    this.#runs.splice(index, 0, run);
    this.#firsts.splice(2 * index, 0, slots[0] ?? 0, slots[1] ?? 0);
    return run;
  }
}

/** A key's first four bytes, as a signed number that sorts as they do. */
function headOf(key: Uint8Array): number {
  let head = 0;
  for (let i = 0; i < 4; i++) head = (head << 8) | (i < key.length ? (key[i] ?? 0) : 0);
  return head ^ (1 << 31);
}
