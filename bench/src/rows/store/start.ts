import { Worker } from "../../harness/worker.ts";
import type { StoreMethods } from "./worker.ts";

export function startStore(): Worker<StoreMethods> {
  return new Worker("The store", new URL("./worker.js", import.meta.url));
}
