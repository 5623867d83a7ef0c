import type { Scan } from "./scan.ts";
import type { NOT_CACHED, RangePage } from "./types.ts";
import type { WriteBuffer } from "./write-buffer.ts";

/**
 * The durable half of an ordered index: the last checkpoint, and a way to the next. Reads run
 * beside a commit, and may see either side of it. `commit`, `verify` and `close` run one at a time.
 */
export interface Storage {
  readonly path: string;
  readonly mark: Buffer | undefined;
  peek(key: Uint8Array): Buffer | undefined | typeof NOT_CACHED;
  /** The key is the storage's to keep. */
  get(key: Uint8Array): Promise<Buffer | undefined>;
  /** A page with `more` is never empty. */
  scan(scan: Scan): Promise<RangePage>;
  /** Applies the changes and the mark atomically and durably, but not until `before` resolves. */
  commit(changes: WriteBuffer, mark: Buffer, before: Promise<unknown> | undefined): Promise<void>;
  verify(): Promise<{ entries: number }>;
  close(): Promise<void>;
}
