// Checks on the shape of arguments, for callers whom no compiler has checked.

import { invalid } from "./errors.ts";
import { ignore } from "./waiting.ts";

export function checkObject(name: string, value: unknown): void {
  if (typeof value === "object" && value !== null && !ArrayBuffer.isView(value)) return;
  throw invalid(`${name} must be a plain object.`);
}

/** Refuses a misspelt option, which would otherwise be ignored. */
export function checkOptions<Options extends object>(
  name: string,
  options: Options,
  known: readonly (keyof Options & string)[],
): void {
  checkObject(name, options);
  for (const key in options) {
    if (options[key] === undefined || known.includes(key)) continue;
    throw invalid(`${name} cannot have ${JSON.stringify(key)}. Use ${known.join(", ")}.`);
  }
}

export function checkArray(name: string, value: unknown): void {
  if (!Array.isArray(value)) throw invalid(`${name} must be an array.`);
}

export function checkFunction(name: string, value: unknown): void {
  if (typeof value !== "function") throw invalid(`${name} must be a function.`);
}

export function checkPath(path: string): void {
  if (typeof path !== "string" || path === "")
    throw invalid("The path must be a non-empty string.");
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === "function";
}

/** Checks a checkpoint's `before`. It is awaited only later, and is not unhandled until then. */
export function takeBefore(before: unknown): Promise<unknown> | undefined {
  if (before === undefined) return undefined;
  if (!isThenable(before)) throw invalid("before must be a promise: pass the call's result.");
  const promise = Promise.resolve(before);
  promise.catch(ignore);
  return promise;
}
