import { setTimeout as sleep } from "node:timers/promises";
import { ClientError, isRetriable } from "../errors.ts";

const FIRST_PAUSE_MS = 25;
const PAUSE_MS_MAX = 1000;

/** Waits longer after each failure, by a random share so that clients do not return together. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const ceilingMs = Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), PAUSE_MS_MAX);
  await sleep(ceilingMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {
    signal.throwIfAborted();
  });
}

/** Repeats `attempt` while it fails retriably, until the deadline, or until `signal` aborts. */
export async function retrying<Result>(
  attempt: () => Promise<Result>,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Result> {
  signal.throwIfAborted();
  let last: ClientError | undefined;
  const ending = new AbortController();
  const ended = new Promise<never>((_, reject) => {
    ending.signal.addEventListener("abort", () => reject(ending.signal.reason));
  });
  const timer = setTimeout(() => ending.abort(timedOut("No success", timeoutMs, last)), timeoutMs);
  signal.addEventListener("abort", () => ending.abort(signal.reason), { signal: ending.signal });
  try {
    for (let failures = 1; ; failures++) {
      try {
        return await Promise.race([ended, attempt()]);
      } catch (error) {
        if (ending.signal.aborted || !isRetriable(error)) throw error;
        last = error;
      }
      await backOff(failures, ending.signal);
    }
  } finally {
    clearTimeout(timer);
    ending.abort();
  }
}

export function timedOut(what: string, timeoutMs: number, cause?: ClientError): ClientError {
  const why =
    cause?.message ?? "The broker is slow or out of reach; check it, or raise the timeout.";
  return new ClientError("CLIENT_TIMEOUT", `${what} within ${timeoutMs} ms. ${why}`, { cause });
}
