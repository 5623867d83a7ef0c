import { META_PAGES } from "./meta.ts";

/** Which pages a checkpoint uses: one bit each. */
export class SpaceMap {
  /** One past the highest page ever used. */
  pageCount: number;
  usedPages = 0;
  #bits: Buffer;

  constructor(bits: Buffer, pageCount: number) {
    this.#bits = bits;
    this.pageCount = pageCount;
    for (let i = 0; i < bits.length; i++) {
      for (let byte = bits[i] ?? 0; byte !== 0; byte &= byte - 1) this.usedPages++;
    }
  }

  static empty(): SpaceMap {
    return new SpaceMap(Buffer.of((1 << META_PAGES) - 1), META_PAGES);
  }

  clone(): SpaceMap {
    const clone = SpaceMap.empty();
    clone.#bits = Buffer.from(this.#bits);
    clone.pageCount = this.pageCount;
    clone.usedPages = this.usedPages;
    return clone;
  }

  /** The bits, cut or padded to a length. */
  encode(bytes: number): Buffer {
    return Buffer.concat([this.#bits], bytes);
  }

  has(page: number): boolean {
    return ((this.#bits[page >>> 3] ?? 0) & (1 << (page & 7))) !== 0;
  }

  firstFree(from: number): number {
    let page = from;
    while (this.has(page)) page = this.#bits[page >>> 3] === 0xff ? (page | 7) + 1 : page + 1;
    return page;
  }

  add(page: number): void {
    if (page >>> 3 >= this.#bits.length) this.#bits = this.encode(2 * ((page >>> 3) + 1));
    this.#flip(page);
    this.usedPages++;
    this.pageCount = Math.max(this.pageCount, page + 1);
  }

  remove(page: number): void {
    this.#flip(page);
    this.usedPages--;
  }

  #flip(page: number): void {
    this.#bits[page >>> 3] = (this.#bits[page >>> 3] ?? 0) ^ (1 << (page & 7));
  }
}
