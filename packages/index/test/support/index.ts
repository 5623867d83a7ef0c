import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { IndexError } from "@varve/index";
import { expect, onTestFinished } from "vitest";

/** Seeds go in tests' names. `SEED=…` starts elsewhere, and `RUNS=…` tries more of them. */
export function seeds(count: number) {
  const first = Number(process.env.SEED ?? 1);
  return Array.from({ length: Number(process.env.RUNS ?? count) }, (_, i) => first + i);
}

export const KIB = 1024;
export const MIB = 1024 * KIB;

export const text = (value: string | number) => Buffer.from(String(value));
/** A key that sorts as its number does. */
export const numbered = (number: number) => text(String(number).padStart(10, "0"));
export const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "varve-index-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** The code of the `IndexError` that a call throws or rejects with; `undefined` if it succeeds. */
export async function codeOf(call: Promise<unknown> | (() => unknown)) {
  try {
    await (typeof call === "function" ? call() : call);
    return undefined;
  } catch (error) {
    if (error instanceof IndexError) return error.code;
    throw error;
  }
}

export async function expectCode(call: Promise<unknown> | (() => unknown), code: string) {
  expect(await codeOf(call)).toBe(code);
}

export async function until(condition: () => boolean) {
  while (!condition()) await nextTurn();
}

/** Holds the disk's calls of one kind until `release`. */
export function hold(disk, operation: string) {
  const gate = { held: 0, release: () => {} };
  const released = new Promise<void>((resolve) => (gate.release = resolve));
  disk.intercept((call) => {
    if (call.operation !== operation) return undefined;
    gate.held++;
    return released;
  });
  return gate;
}
