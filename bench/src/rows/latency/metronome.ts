// A thread that ticks as the peers' pacing threads do. Node's own timers count in whole
// milliseconds from the last I/O, so on a busy event loop a tick of one lasts up to two.

import { parentPort } from "node:worker_threads";

const TICK_MS = 1;
const never = new Int32Array(new SharedArrayBuffer(4));

for (;;) {
  Atomics.wait(never, 0, 0, TICK_MS);
  parentPort?.postMessage(null);
}
