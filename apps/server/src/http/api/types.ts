// `@varve/server/api`: all that the console knows of the server. Types only.

export type { Api } from "./app.ts";
export type {
  FileEngine,
  Index,
  MemoryEngine,
  Pointers,
  Problem,
  Recovery,
  Segment,
  SegmentUse,
  Storage,
  StorageEvent,
  StoragePage,
} from "./schemas.ts";
