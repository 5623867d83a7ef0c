import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { temporaryDirectory } from "./support/index.ts";

const ENTRY = new URL("../dist/index.js", import.meta.url).href;
const readme = readFileSync(join(import.meta.dirname, "../README.md"), "utf8");
const examples = [...readme.matchAll(/^```js\n(.*?)^```$/gms)].map(([, code]) => code);

/** Runs an example as a program of its own, with each `call; // => value` made an assertion. */
function run(example) {
  const checked = example
    .replace('"@varve/index"', JSON.stringify(ENTRY))
    .replaceAll(/^(.+); +\/\/ => (.+)$/gm, "deepStrictEqual($1, $2);");
  expect(checked).toContain("deepStrictEqual");
  expect(checked).not.toContain("// =>");
  const program = `import { deepStrictEqual } from "node:assert";\n${checked}`;
  return promisify(execFile)(process.execPath, ["--input-type=module", "--eval", program], {
    cwd: temporaryDirectory(),
    timeout: 30_000,
  });
}

test("the README shows every index in use", () => {
  for (const open of ["openBTree", "openLevelIndex", "openConsumeQueue", "openKeyIndex"]) {
    expect(examples.join()).toContain(`await ${open}(`);
  }
});

test.each(examples)("the README's example %$ gives what it says", async (example) => {
  expect((await run(example)).stderr).toBe("");
});
