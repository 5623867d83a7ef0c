// The system calls that Node lacks. Those that may wait for the device run off the event loop.

import { constants } from "node:os";
import koffi from "koffi";

export const isLinux: boolean = process.platform === "linux";

const libc = koffi.load(null);

type Argument = number | bigint | Uint8Array | null;
type Result = number | bigint;
type Completion = (error: unknown, result: Result) => void;

interface Bound {
  (...args: Argument[]): Result;
  async(...args: (Argument | Completion)[]): void;
}

/** Binds on first use, so that a call one platform lacks costs the other nothing. */
function bind(declaration: string): () => Bound {
  let bound: Bound | undefined;
  return () => (bound ??= libc.func(declaration));
}

const calls = {
  flock: bind("int flock(int fd, int operation)"),
  posix_fallocate: bind("int posix_fallocate(int fd, int64_t offset, int64_t length)"),
  posix_fadvise: bind("int posix_fadvise(int fd, int64_t offset, int64_t length, int advice)"),
  lseek: bind("int64_t lseek(int fd, int64_t offset, int whence)"),
  mmap: bind("intptr_t mmap(void *at, size_t length, int prot, int flags, int fd, int64_t offset)"),
  munmap: bind("int munmap(void *at, size_t length)"),
  madvise: bind("int madvise(void *at, size_t length, int advice)"),
  mincore: bind("int mincore(void *at, size_t length, void *pages)"),
  msync: bind("int msync(void *at, size_t length, int flags)"),
  mlock: bind("int mlock(void *at, size_t length)"),
  mlock2: bind("int mlock2(void *at, size_t length, int flags)"),
  munlock: bind("int munlock(void *at, size_t length)"),
  getpagesize: bind("int getpagesize()"),
};

type CallName = keyof typeof calls;

export const LOCK_EXCLUSIVE_NOW = 2 | 4;
export const FADVISE_DONT_NEED = 4;
export const MADVISE_HUGE_PAGES = 14;
export const MADVISE_NO_HUGE_PAGES = 15;
export const MADVISE_POPULATE_READ = 22;
export const MADVISE_POPULATE_WRITE = 23;
export const MLOCK_ON_FAULT = 1;
export const MSYNC_WAIT: number = isLinux ? 4 : 0x10;
export const SEEK_DATA: number = isLinux ? 3 : 4;
export const SEEK_HOLE: number = isLinux ? 4 : 3;
export const PROT_READ = 1;
export const PROT_WRITE = 2;
export const MAP_SHARED = 1;
export const MAP_PRIVATE = 2;
export const MAP_FIXED = 0x10;
export const MAP_ANONYMOUS: number = isLinux ? 0x20 : 0x1000;

/** koffi refuses a call while 256 are under way, so the rest wait here. */
const CALLS_AT_ONCE = 64;
const waiting: (() => void)[] = [];
let running = 0;

/** For calls that never wait for the device. */
export function callNow(name: CallName, ...args: Argument[]): Result {
  const result = calls[name]()(...args);
  const failure = failureOf(name, result);
  if (failure) throw failure;
  return result;
}

export async function call(name: CallName, ...args: Argument[]): Promise<Result> {
  if (running < CALLS_AT_ONCE) running++;
  else await new Promise<void>((admit) => waiting.push(admit));
  try {
    return await callInPool(name, args);
  } finally {
    const admit = waiting.shift();
    if (admit) admit();
    else running--;
  }
}

function callInPool(name: CallName, args: Argument[]): Promise<Result> {
  return new Promise((resolve, reject) => {
    calls[name]().async(...args, (error, result) => {
      const failure = error ?? failureOf(name, result);
      if (failure) reject(failure);
      else resolve(result);
    });
  });
}

function failureOf(name: CallName, result: Result): Error | undefined {
  // The posix_ calls return their errno; the others return -1 and set it.
  const errno = name.startsWith("posix_") ? Number(result) : result === -1 ? koffi.errno() : 0;
  if (errno === 0) return undefined;
  const code = Object.entries(constants.errno).find(([, value]) => value === errno)?.[0];
  return Object.assign(new Error(`${code ?? errno}: ${name} failed`), { code, syscall: name });
}

export function addressOf(memory: Uint8Array): bigint {
  return koffi.address(memory);
}

export function bufferAt(address: bigint, bytes: number): Buffer {
  return Buffer.from(koffi.view(address, bytes));
}
