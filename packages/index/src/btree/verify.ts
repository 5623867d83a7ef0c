import { damaged } from "../errors.ts";
import { hasBlob, keyOf, valueStart } from "../ordered/cell.ts";
import type { Meta } from "./meta.ts";
import { type Blob, cellAt, cellCount, childAt, decodeBlob, levelOf } from "./page.ts";
import type { PageFile } from "./page-file.ts";
import { SpaceMap } from "./space-map.ts";

const PAGES_PER_READ = 32;

export async function readSpaceMap(file: PageFile, meta: Meta): Promise<SpaceMap> {
  if (meta.generation === 0) return SpaceMap.empty();
  return new SpaceMap(await file.readBlob(meta.spaceMap), meta.pageCount);
}

/** Checks a checkpoint against the disk, not the cache: checksums, order, depth and space. */
export async function verifyTree(file: PageFile, meta: Meta): Promise<void> {
  const space = await readSpaceMap(file, meta);
  const reached = SpaceMap.empty();
  let entries = 0;
  let lastKey: Buffer | undefined;

  function check(holds: boolean, otherwise: string): void {
    if (!holds) throw damaged(file.path, otherwise);
  }

  function reach(page: number): void {
    check(space.has(page), `page ${page} is both in use and free`);
    check(!reached.has(page), `page ${page} is used twice`);
    reached.add(page);
  }

  async function visitBlob(blob: Blob): Promise<void> {
    blob.pages.forEach(reach);
    await file.readBlob(blob);
  }

  async function visitLeaf(leaf: Buffer, number: number): Promise<void> {
    for (let i = 0; i < cellCount(leaf); i++, entries++) {
      const cell = cellAt(leaf, i);
      const key = keyOf(leaf, cell);
      if (lastKey && lastKey.compare(key) >= 0) check(false, `page ${number} is out of order`);
      lastKey = key;
      if (hasBlob(leaf, cell)) await visitBlob(decodeBlob(leaf, valueStart(leaf, cell)));
    }
  }

  async function visit(page: Buffer, number: number, level: number): Promise<void> {
    reach(number);
    check(levelOf(page) === level && cellCount(page) > 0, `page ${number} is out of place`);
    if (level === 0) return visitLeaf(page, number);
    for (let from = 0; from < cellCount(page); from += PAGES_PER_READ) {
      const length = Math.min(PAGES_PER_READ, cellCount(page) - from);
      const refs = Array.from({ length }, (_, i) => childAt(page, from + i));
      for (const [i, child] of (await file.readPages(refs)).entries()) {
        const agrees = keyOf(page, cellAt(page, from + i)).equals(keyOf(child, cellAt(child, 0)));
        check(agrees, `page ${number} has the wrong key for a child`);
        await visit(child, childAt(page, from + i).page, level - 1);
      }
    }
  }

  meta.spaceMap.pages.forEach(reach);
  if (meta.root) await visit(await file.readPage(meta.root), meta.root.page, meta.height - 1);
  check(entries === meta.entries, `it holds ${entries} entries, not ${meta.entries}`);
  check(reached.usedPages === space.usedPages, "some pages are neither in use nor free");
}
