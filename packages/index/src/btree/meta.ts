import { crc32c } from "@node-rs/crc32";
import { copyOf } from "../bytes.ts";
import { damaged, notAnIndex, unknownVersion } from "../errors.ts";
import { type Blob, decodeBlob, encodeBlob, PAGE_BYTES, type PageRef } from "./page.ts";
import { pageIn } from "./page-file.ts";

const MAGIC = Buffer.from("VarveBT\n");
const VERSION = 1;
const AT = {
  version: 8,
  checksum: 12,
  generation: 16,
  entries: 24,
  pageCount: 32,
  height: 36,
  rootPage: 40,
  rootChecksum: 44,
  markLength: 48,
  mark: 52,
} as const;

export const META_PAGES = 2;

export interface Tree {
  readonly root: PageRef | undefined;
  readonly height: number;
  readonly entries: number;
}

/** One checkpoint. */
export interface Meta extends Tree {
  /** Counts checkpoints: 0 in a new file. */
  readonly generation: number;
  readonly pageCount: number;
  readonly mark: Buffer;
  readonly spaceMap: Blob;
}

/** It fits the first sector, so a power cut while creating the file leaves it whole or zeros. */
export const FIRST_META: Meta = {
  root: undefined,
  height: 0,
  entries: 0,
  generation: 0,
  pageCount: META_PAGES,
  mark: Buffer.alloc(0),
  spaceMap: { length: 0, checksum: 0, pages: [] },
};

export function encodeMeta(meta: Meta): Buffer {
  const page = Buffer.alloc(PAGE_BYTES);
  MAGIC.copy(page);
  page.writeUInt32LE(VERSION, AT.version);
  page.writeDoubleLE(meta.generation, AT.generation);
  page.writeDoubleLE(meta.entries, AT.entries);
  page.writeUInt32LE(meta.pageCount, AT.pageCount);
  page.writeUInt32LE(meta.height, AT.height);
  page.writeUInt32LE(meta.root?.page ?? 0, AT.rootPage);
  page.writeUInt32LE(meta.root?.checksum ?? 0, AT.rootChecksum);
  page.writeUInt32LE(meta.mark.length, AT.markLength);
  meta.mark.copy(page, AT.mark);
  encodeBlob(meta.spaceMap).copy(page, AT.mark + meta.mark.length);
  page.writeUInt32LE(crc32c(page.subarray(AT.generation)), AT.checksum);
  return page;
}

/** The newer of the whole meta pages at the start of a file, and which page it is. */
export function chooseMeta(path: string, head: Buffer): { meta: Meta; slot: number } {
  const pages = [pageIn(head, 0), pageIn(head, 1)];
  const [first, second] = pages.map(decodeMeta);
  if (second && (!first || second.generation > first.generation)) return { meta: second, slot: 1 };
  if (first) return { meta: first, slot: 0 };
  const version = versionOf(path, head);
  if (version !== VERSION) throw unknownVersion(path, version, VERSION);
  throw damaged(path, "both meta pages fail their checksums");
}

/** Throws if neither meta page so much as begins as one. */
export function versionOf(path: string, head: Buffer): number {
  const page = [pageIn(head, 0), pageIn(head, 1)].find(hasMagic);
  if (page) return page.readUInt32LE(AT.version);
  const cure = "Check the path. If it once was an index, destroy it with { force: true }.";
  throw notAnIndex(path, "it does not begin as a Varve B+tree does", cure);
}

function hasMagic(page: Buffer): boolean {
  return page.subarray(0, MAGIC.length).equals(MAGIC);
}

function decodeMeta(page: Buffer): Meta | undefined {
  if (!hasMagic(page) || page.readUInt32LE(AT.version) !== VERSION) return undefined;
  if (crc32c(page.subarray(AT.generation)) !== page.readUInt32LE(AT.checksum)) return undefined;
  const height = page.readUInt32LE(AT.height);
  const markEnd = AT.mark + page.readUInt32LE(AT.markLength);
  const root = {
    page: page.readUInt32LE(AT.rootPage),
    checksum: page.readUInt32LE(AT.rootChecksum),
  };
  return {
    root: height === 0 ? undefined : root,
    height,
    entries: page.readDoubleLE(AT.entries),
    generation: page.readDoubleLE(AT.generation),
    pageCount: page.readUInt32LE(AT.pageCount),
    mark: copyOf(page, AT.mark, markEnd),
    spaceMap: decodeBlob(page, markEnd),
  };
}
