// For those who write an engine, or use one without the broker.

export type * from "./engine.ts";
export { openFileEngine } from "./file/open.ts";
export type { FileEngineOptions } from "./file/settings.ts";
export { ENTRY_OVERHEAD_BYTES, STATE_KEY_BYTES_MAX, STATE_VALUE_BYTES_MAX } from "./limits.ts";
export { type MemoryEngineOptions, openMemoryEngine } from "./memory/memory-engine.ts";
