import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";

/** Twice what the largest group of routes has open at once while it loads. */
const DESCRIPTORS_NEEDED = 64;

/**
 * Loads modules at their first use. Node never tries a failed module again, so a load does not begin
 * while descriptors are short: that call rejects, and the next one looks again.
 */
export function lazily<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return async () => {
    if (!loading) requireDescriptors();
    return (loading ??= load());
  };
}

function requireDescriptors(): void {
  const opened: number[] = [];
  try {
    while (opened.length < DESCRIPTORS_NEEDED) opened.push(openSync(devNull, "r"));
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}
