import type { Disk } from "@varve/store";
import type { DestroyOptions } from "../directory.ts";
import type { OrderedIndex, OrderedIndexOptions, OrderedIndexStats } from "../ordered/types.ts";

export interface BTreeOptions extends OrderedIndexOptions {
  readonly disk?: Disk | undefined;
}

export interface DestroyBTreeOptions extends DestroyOptions {
  /** Deletes the file even if nothing shows that it is a B+tree. */
  readonly force?: boolean | undefined;
}

export interface BTree extends OrderedIndex {
  stats(): OrderedIndexStats & TreeStats;
}

/** The tree of the last checkpoint, and its cache. */
export interface TreeStats {
  readonly entries: number;
  /** Levels of pages: 0 when empty. */
  readonly height: number;
  readonly fileBytes: number;
  /** The part of `fileBytes` that later checkpoints will reuse. */
  readonly freeBytes: number;
  readonly cacheBytes: number;
  /** Pages read from and written to the file since opening. */
  readonly pagesRead: number;
  readonly pagesWritten: number;
}
