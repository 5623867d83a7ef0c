export { type Random, seededRandom } from "./random.ts";
export { type Outcome, type Running, run, start, varveCommand } from "./run.ts";
export { type ServerOptions, ServerProcess } from "./server.ts";
export { scratchDirectory } from "./directory.ts";
export { collect, readAll, texts } from "./messages.ts";
export { expectOneLine, jsonLines, varve } from "./command.ts";
