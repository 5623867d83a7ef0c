import { deepStrictEqual } from "node:assert";
import { KEY_BYTES_MAX } from "@varve/index";

/** The model of an ordered index. Keys and values are held as Latin-1, which sorts as bytes do. */
export class SortedMap {
  entries = new Map<string, string>();

  clone() {
    return Object.assign(new SortedMap(), { entries: new Map(this.entries) });
  }

  get(key) {
    return this.entries.get(latin1(key));
  }

  write(changes) {
    for (const { key, value } of changes) {
      if (value) this.entries.set(latin1(key), latin1(value));
      else this.entries.delete(latin1(key));
    }
  }

  range(query = {}) {
    const [gt, gte, lt, lte, prefix] = ["gt", "gte", "lt", "lte", "prefix"].map((bound) =>
      latin1(query[bound]),
    );
    const keys = [...this.entries.keys()].filter(
      (key) => !(key <= gt || key < gte || key >= lt || key > lte) && key.startsWith(prefix ?? ""),
    );
    keys.sort();
    if (query.reverse) keys.reverse();
    return keys.map((key) => [key, this.entries.get(key)]);
  }

  page({ limit = 1000, bytesMax = 4 * 1024 * 1024, ...range }) {
    const entries = [];
    let bytes = 0;
    for (const [key, value] of this.range(range)) {
      bytes += key.length + value.length;
      if (entries.push([key, value]) === limit || bytes >= bytesMax) return { entries, more: true };
    }
    return { entries, more: false };
  }
}

export const latin1 = (bytes) => bytes?.toString("latin1");
export const plain = ({ key, value }) => [latin1(key), latin1(value)];

export async function contentsOf(index, range?) {
  const entries = [];
  for await (const entry of index.entries(range)) entries.push(plain(entry));
  return entries;
}

export async function expectSame(index, model: SortedMap) {
  deepStrictEqual(await contentsOf(index), model.range());
}

/** Few distinct bytes, so that keys repeat and begin one another. Long keys make tall trees. */
export function randomKey(random, longShare = 0.2) {
  const head = Array.from({ length: random.below(7) }, () => random.pick([0, 1, 0x7f, 0x80, 0xff]));
  const length = random.chance(longShare) ? random.pick([700, KEY_BYTES_MAX]) : head.length;
  return Buffer.concat([Buffer.from(head)], length);
}

/** Sizes on both sides of what stays in a leaf, and of a page. */
export function randomValue(random) {
  const size = random.chance(0.9)
    ? random.below(120)
    : random.pick([0, 1690, 2710, 8188, 16_380]) + random.below(10);
  return random.bytes(size);
}

export function randomChanges(random, count: number, deleteShare = 0.3, longShare?: number) {
  return Array.from({ length: count }, () => ({
    key: randomKey(random, longShare),
    value: random.chance(deleteShare) ? undefined : randomValue(random),
  }));
}
