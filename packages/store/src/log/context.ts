import type { FrameCodec } from "../format/frame.ts";
import type { Checkpoints } from "../segments/checkpoints.ts";
import type { SegmentTable } from "../segments/table.ts";
import type { Settings } from "./options.ts";
import type { Pointers } from "./types.ts";

/** What the parts of one open log share. */
export interface LogContext {
  readonly settings: Settings;
  readonly logId: Buffer;
  readonly codec: FrameCodec;
  readonly table: SegmentTable;
  readonly checkpoints: Checkpoints;
  readonly pointers: { -readonly [Name in keyof Pointers]: number };
}
