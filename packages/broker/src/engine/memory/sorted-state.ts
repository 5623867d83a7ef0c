import { firstIndex } from "../../search.ts";
import type { StateChange, StateEntry, StateRange } from "../engine.ts";

/** The objects that hold an entry. */
const OVERHEAD_BYTES = 256;

/** Keys and values in key order. It keeps copies, and gives out copies. */
export class SortedState {
  sizeBytes = 0;
  readonly #entries: StateEntry[] = [];

  static costOf({ key, value }: StateChange): number {
    return value === undefined ? 0 : key.length + value.length + OVERHEAD_BYTES;
  }

  get(key: Uint8Array): Buffer | undefined {
    const entry = this.#entries[this.#indexFrom(key)];
    return entry?.key.equals(key) ? Buffer.from(entry.value) : undefined;
  }

  apply(change: StateChange): void {
    const { key, value } = change;
    const index = this.#indexFrom(key);
    const old = this.#entries[index];
    const replaces = old?.key.equals(key) === true;
    this.sizeBytes += SortedState.costOf(change) - (replaces ? SortedState.costOf(old) : 0);
    this.#entries.splice(index, replaces ? 1 : 0, ...(value ? [copyOf({ key, value })] : []));
  }

  scan({ from, to, reverse = false, limit }: StateRange): StateEntry[] {
    const start = from ? this.#indexFrom(from) : 0;
    const end = to ? this.#indexFrom(to) : this.#entries.length;
    const page = reverse
      ? this.#entries.slice(Math.max(start, end - limit), end).reverse()
      : this.#entries.slice(start, Math.min(end, start + limit));
    return page.map(copyOf);
  }

  #indexFrom(key: Uint8Array): number {
    return firstIndex(this.#entries, (entry) => entry.key.compare(key) >= 0);
  }
}

function copyOf(entry: { key: Uint8Array; value: Uint8Array }): StateEntry {
  return { key: Buffer.from(entry.key), value: Buffer.from(entry.value) };
}
