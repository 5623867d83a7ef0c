/** What an item of a `Chain` carries. It can be in one at a time. */
export interface Link<Item> {
  older: Item | undefined;
  newer: Item | undefined;
}

/**
 * Items in the order of their adding. A `Set` that every message passes through leaves a trail of
 * outgrown tables, each holding the next, and so keeps finished messages until a full collection.
 */
export class Chain<Item extends Link<Item>> {
  size = 0;
  #oldest: Item | undefined;
  #newest: Item | undefined;

  add(item: Item): void {
    item.older = this.#newest;
    if (this.#newest) this.#newest.newer = item;
    else this.#oldest = item;
    this.#newest = item;
    this.size++;
  }

  /** False if it was not there. */
  delete(item: Item): boolean {
    const { older, newer } = item;
    if (older) older.newer = newer;
    else if (item === this.#oldest) this.#oldest = newer;
    else return false;
    if (newer) newer.older = older;
    else this.#newest = older;
    item.older = item.newer = undefined;
    this.size--;
    return true;
  }

  /** Oldest first: those that are there now, but for any that are deleted before their turn. */
  *[Symbol.iterator](): Generator<Item, void> {
    const items: Item[] = [];
    for (let item = this.#oldest; item; item = item.newer) items.push(item);
    for (const item of items) if (item.older || item === this.#oldest) yield item;
  }
}
