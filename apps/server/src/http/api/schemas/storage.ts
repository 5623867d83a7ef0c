import { z } from "@hono/zod-openapi";
import { GroupKind, Place, count, position, time } from "./common.ts";

const range = z.object({ start: position, end: position });

export const SegmentUse = z
  .object({
    liveBytes: count.describe("Of the batches that can still be read, as of the last cleanup."),
    topics: z
      .array(
        z.object({
          id: count,
          name: z.string().nullable().describe("Null from a topic's deletion to the next cleanup."),
          liveBytes: count,
        }),
      )
      .describe("The topics that keep the segment: at most three, the largest first."),
    topicCount: count.describe("Of all the topics that keep it."),
    state: z.boolean().describe("Whether state in it must be logged again before it can go."),
  })
  .openapi("SegmentUse");

export const Segment = range
  .extend({
    name: z.string().describe("The file's name: its starting position in 20 digits."),
    sizeBytes: count,
    state: z
      .enum(["sealed", "active", "spare"])
      .describe("`sealed`: full and synced. `spare`: pre-allocated and still empty."),
    firstStoreTime: time.nullable(),
    mapped: z.boolean(),
    locked: z.boolean(),
    use: z
      .union([SegmentUse, z.null()])
      .describe("What keeps it. Null only in a stream, until a long log's survey has reached it."),
  })
  .openapi("Segment");

export const Pointers = z
  .object({
    written: position.describe("In the log's memory."),
    committed: position.describe("Handed to the operating system."),
    flushed: position.describe("Synced to the disk."),
    indexed: position.describe("Covered by the indexes."),
  })
  .openapi("Pointers");

export const Recovery = z
  .object({
    outcome: z.enum(["created", "clean", "trimmed", "damaged"]),
    scanned: range,
    discarded: range
      .extend({ savedTo: z.string().nullable() })
      .nullable()
      .describe("The torn tail, and the file that keeps a copy of it."),
    damage: z.array(range.extend({ kind: z.string(), file: z.string() })).describe("At most 100."),
    damageCount: count,
    durationMs: z.number(),
  })
  .openapi("Recovery");

export const Index = z
  .object({
    kind: z.enum(["btree", "leveldb"]),
    checkpointed: position.describe("Where a restart would begin to replay the log."),
    stateFloor: position.describe("All live state was logged at or after this position."),
    keyEntries: count.describe("In the key index, those of expired messages included."),
  })
  .openapi("Index");

const syncs = z.object({
  count: count.describe("Since the engine was opened."),
  latencyMs: z
    .object({ p50: z.number(), p99: z.number(), max: z.number() })
    .describe("Over the most recent 1,024 syncs; zero before the first."),
});

export const FileEngine = z
  .object({
    kind: z.literal("file"),
    dataDir: z.string(),
    logId: z.string(),
    state: z
      .enum(["open", "full", "failed", "closed"])
      .describe("`full`: sends are refused until there is room. `failed`: writing has stopped."),
    flush: z.enum(["sync", "async"]),
    writePath: z.enum(["pooled", "mapped"]),
    directIo: z.boolean(),
    pointers: Pointers,
    index: Index,
    segmentCount: count,
    sizeBytes: count.describe("Of all segment files, the pre-allocated ones included."),
    commits: count.describe("Since the log was opened."),
    syncs,
    disk: z.object({ freeBytes: count, totalBytes: count }).nullable(),
    recovery: Recovery,
    damage: z
      .array(z.object({ file: z.string(), position }))
      .describe("The first 100 damaged places that reads have met since the start."),
  })
  .openapi("FileEngine");

export const MemoryEngine = z
  .object({ kind: z.literal("memory"), usedBytes: count, limitBytes: count })
  .openapi("MemoryEngine");

export const ExternalEngine = z
  .object({
    kind: z.literal("external"),
    name: z.string().describe("Such as `PostgreSQL`."),
    location: z.string().describe("It never has a password."),
    usedBytes: count.describe("Of the stored batches. The database takes more."),
    trouble: z.string().nullable().describe("Why it refuses writes, or why the last one failed."),
    syncs,
    facts: z.array(z.object({ name: z.string(), value: z.string() })).describe("For people."),
  })
  .openapi("ExternalEngine");

export const Storage = z
  .object({
    time,
    topics: count,
    partitions: count,
    engine: z.discriminatedUnion("kind", [FileEngine, MemoryEngine, ExternalEngine]),
  })
  .openapi("Storage");

export const StoragePage = Storage.extend({
  segments: z.array(Segment).describe("By position. Empty for an engine that has no files."),
  next: position.nullable().describe("The `from` of the next page, if there is one."),
}).openapi("StoragePage");

export const StorageEvent = z
  .discriminatedUnion("status", [
    z.object({
      status: z.literal("recovering"),
      progress: z.object({ phase: z.string(), doneBytes: count, totalBytes: count }).nullable(),
    }),
    z.object({
      status: z.literal("ready"),
      storage: Storage,
      changed: z.array(Segment).describe("Segments that this stream has not yet sent as they are."),
      removed: z.array(position).describe("The `start` of each segment sent earlier and now gone."),
    }),
    z.object({ status: z.literal("standby") }),
    z.object({ status: z.literal("closing") }),
  ])
  .openapi("StorageEvent");

export const GroupMark = z
  .object({
    topic: z.string(),
    group: z.string(),
    kind: GroupKind,
    ...Place.shape,
    position: position.nullable(),
    storedAt: time,
    lag: count,
  })
  .openapi("GroupMark");

export const StorageUse = z
  .object({
    fullInMs: z
      .number()
      .nullable()
      .describe("At the rate of the last 10 minutes. Null unless the engine is growing."),
    marks: z
      .array(GroupMark)
      .describe("The oldest unfinished message of the 100 groups that lag most, the oldest first."),
    indexFiles: z.array(z.object({ name: z.string(), sizeBytes: count })).describe("Up to 1,000."),
  })
  .openapi("StorageUse");

export const Frame = z
  .object({
    position,
    sizeBytes: count,
    type: z.enum([
      "batch",
      "moved-batch",
      "put",
      "delete",
      "trim",
      "drop",
      "state-floor",
      "damage",
    ]),
    storeTime: time.nullable(),
    endsCommit: z.boolean(),
    state: z.string().nullable().describe("For `put` and `delete`: the kind of state."),
    batch: z
      .object({
        topic: z.string().nullable().describe("Null once the topic is deleted."),
        partition: count,
        baseOffset: count,
        lastOffset: count,
        records: count,
        compression: z.string(),
      })
      .nullable(),
  })
  .openapi("Frame");

export const FramePage = z
  .object({
    frames: z.array(Frame),
    next: position.nullable().describe("The `from` of the next page, if the segment has more."),
  })
  .openapi("FramePage");

export const Backup = z
  .object({
    position: position.describe("Where the backup ends."),
    copiedBytes: count,
    segments: count,
  })
  .openapi("Backup");

export type GroupMark = z.infer<typeof GroupMark>;
export type StorageUse = z.infer<typeof StorageUse>;
export type Frame = z.infer<typeof Frame>;
export type FramePage = z.infer<typeof FramePage>;
export type Backup = z.infer<typeof Backup>;
export type SegmentUse = z.infer<typeof SegmentUse>;
export type Index = z.infer<typeof Index>;
export type Segment = z.infer<typeof Segment>;
export type Pointers = z.infer<typeof Pointers>;
export type Recovery = z.infer<typeof Recovery>;
export type FileEngine = z.infer<typeof FileEngine>;
export type ExternalEngine = z.infer<typeof ExternalEngine>;
export type MemoryEngine = z.infer<typeof MemoryEngine>;
export type Storage = z.infer<typeof Storage>;
export type StoragePage = z.infer<typeof StoragePage>;
export type StorageEvent = z.infer<typeof StorageEvent>;
