// Node's thread pool makes one call for each visit, and a visit can cost half as much as a small
// write itself. This thread makes two: the write, and then its sync.

import { Worker } from "node:worker_threads";
import { BLOCK_BYTES } from "./disk.ts";
import { addressOf } from "./libc.ts";

/** The bytes are copied to the thread, and a larger write gains nothing from it. */
const STAGE_BYTES = 64 * 1024;
/** A thread takes some megabytes, which a process that writes little should not pay. */
const START_AFTER_WRITES = 256;

// Source text, so that the package can be bundled into one file.
const PROGRAM = `
  const { fdatasyncSync, writeSync } = require("node:fs");
  const { parentPort, workerData: { turn, request, stage } } = require("node:worker_threads");
  let failure;
  for (let seen = 0; ; seen = (seen + 1) | 0) {
    parentPort.postMessage(failure);
    while (Atomics.load(turn, 0) === seen) Atomics.wait(turn, 0, seen);
    const [fd, bytes, at] = request;
    try {
      for (let done = 0; done < bytes; ) done += writeSync(fd, stage, done, bytes - done, at + done);
      fdatasyncSync(fd);
      failure = undefined;
    } catch ({ code, message }) {
      failure = { code, message };
    }
  }`;

interface Failure {
  readonly code?: string;
  readonly message: string;
}

class SyncThread {
  readonly #turn = new Int32Array(new SharedArrayBuffer(4));
  readonly #request = new Float64Array(new SharedArrayBuffer(24));
  readonly #stage: Uint8Array;
  readonly #worker: Worker;
  #caller: { resolve(): void; reject(error: Error): void } | undefined;
  /** False while it starts or works, and for good if it dies. */
  free = false;

  constructor() {
    const memory = new Uint8Array(new SharedArrayBuffer(STAGE_BYTES + BLOCK_BYTES));
    const start = Number(BigInt.asUintN(Math.log2(BLOCK_BYTES), -addressOf(memory)));
    this.#stage = memory.subarray(start, start + STAGE_BYTES);
    const workerData = { turn: this.#turn, request: this.#request, stage: this.#stage };
    this.#worker = new Worker(PROGRAM, { eval: true, workerData, execArgv: [], env: {} });
    this.#worker.on("message", (failure: Failure | undefined) => this.#answer(failure, true));
    this.#worker.on("error", (error: Error) => this.#answer(error, false));
    this.#worker.on("exit", () => this.#answer({ message: "The sync thread ended." }, false));
    this.#worker.unref();
  }

  run(fd: number, chunks: readonly Uint8Array[], at: number): Promise<void> {
    let bytes = 0;
    for (const chunk of chunks) {
      this.#stage.set(chunk, bytes);
      bytes += chunk.length;
    }
    this.#request.set([fd, bytes, at]);
    Atomics.add(this.#turn, 0, 1);
    Atomics.notify(this.#turn, 0);
    this.free = false;
    this.#worker.ref();
    return new Promise((resolve, reject) => (this.#caller = { resolve, reject }));
  }

  #answer(failure: Failure | undefined, alive: boolean): void {
    const caller = this.#caller;
    this.#caller = undefined;
    this.free = alive;
    this.#worker.unref();
    if (failure) caller?.reject(Object.assign(new Error(failure.message), { code: failure.code }));
    else caller?.resolve();
  }
}

let thread: SyncThread | undefined;
let writes = 0;

/** Returns `undefined`, having done nothing, unless the process's thread can take this at once. */
export function tryWriteAndSync(
  fd: number,
  chunks: readonly Uint8Array[],
  at: number,
): Promise<void> | undefined {
  if (chunks.reduce((bytes, chunk) => bytes + chunk.length, 0) > STAGE_BYTES) return undefined;
  try {
    if (++writes === START_AFTER_WRITES) thread = new SyncThread();
  } catch {
    // Where threads are forbidden, the pool does the same work.
  }
  return thread?.free ? thread.run(fd, chunks, at) : undefined;
}
