export { TablesNeeded } from "./errors.ts";
export { openSqlEngine, sqlEngine } from "./open.ts";
export type { SqlEngineOptions } from "./options.ts";
