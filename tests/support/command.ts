import { expect } from "vitest";
import { type Outcome, run, varveCommand } from "./run.ts";

/** What a `varve` command prints, given that it succeeds. */
export async function varve(...args: readonly string[]): Promise<string> {
  const { code, stdout, stderr } = await run(varveCommand(...args));
  expect(code, stderr).toBe(0);
  return stdout.toString();
}

export function jsonLines(output: string | Buffer) {
  const lines = output.toString().split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

/** A failure is one line on stderr, and nothing else. */
export function expectOneLine(outcome: Outcome, code: number, pattern: RegExp) {
  expect(outcome.stderr).toMatch(/^varve: [^\n]+\n$/);
  expect(outcome.stderr).toMatch(pattern);
  expect(outcome.stdout.toString()).toBe("");
  expect(outcome.code).toBe(code);
}
