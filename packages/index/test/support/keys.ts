import { openKeyIndex } from "@varve/index";
import { text } from "./index.ts";

export const DIRECTORY = "/data/keys";

export const openKeys = (disk, options = {}) =>
  openKeyIndex(DIRECTORY, { disk, entriesPerFile: 100, buckets: 4, hashSeed: 1, ...options });

/** Adds a key from the middle of a larger buffer, as it lies in a batch. */
export function add(index, key, { topicId = 1, partition = 0, offset, time = offset }) {
  const bytes = text(`<${key}>`);
  index.add(bytes, 1, bytes.length - 1, topicId, partition, offset, time);
}

/** Message n has offset and time n, and one of seven keys. */
export async function addUpTo(index, from: number, to: number) {
  for (let offset = from; offset < to; offset++) {
    if (!index.writable) await index.whenWritable();
    add(index, offset % 7, { offset });
  }
}

export async function offsetsOf(index, key, query = {}) {
  const confirm = ({ offset }) => offset;
  return (await index.find({ key: text(key), confirm, limit: 1e6, ...query })).matches;
}

/** Every offset that `addUpTo` added and the index still finds under its key, in order. */
export async function allOffsets(index) {
  const found = [];
  for (let key = 0; key < 7; key++) {
    found.push(...(await offsetsOf(index, key)).map((n) => (n % 7 === key ? n : NaN)));
  }
  return found.sort((a, b) => a - b);
}
