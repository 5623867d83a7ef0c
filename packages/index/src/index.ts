export type { BTree, BTreeOptions, TreeStats } from "./btree/types.ts";
export { IndexError, type IndexErrorCode } from "./errors.ts";
export type * from "./keys/types.ts";
export { KEY_BYTES_MAX, MARK_BYTES_MAX, VALUE_BYTES_MAX } from "./limits.ts";
export * from "./ordered/types.ts";
export type * from "./queue/types.ts";
export { openBTree } from "./btree/open.ts";
export { openConsumeQueue } from "./queue/consume-queue.ts";
