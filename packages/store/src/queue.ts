interface Link<Item> {
  readonly item: Item;
  next: Link<Item> | undefined;
}

/**
 * First in, first out, for items that come and go quickly. A `Set` would do, but V8 chains its
 * outgrown tables together. Once one of those is old, all that passes through survives until a full
 * collection. For the same reason a link that leaves here is cut from the rest.
 */
export class Queue<Item> {
  #first: Link<Item> | undefined;
  #last: Link<Item> | undefined;

  get first(): Item | undefined {
    return this.#first?.item;
  }

  push(item: Item): void {
    const link = { item, next: undefined };
    if (this.#last) this.#last.next = link;
    else this.#first = link;
    this.#last = link;
  }

  shift(): void {
    const link = this.#first;
    if (!link) return;
    this.#first = link.next;
    link.next = undefined;
    if (!this.#first) this.#last = undefined;
  }

  takeAll(): Item[] {
    const items: Item[] = [];
    for (; this.#first; this.shift()) items.push(this.#first.item);
    return items;
  }
}
