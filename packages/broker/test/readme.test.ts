import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { temporaryDirectory } from "./support.ts";

test("the README's example prints what its comments say, and exits by itself", async () => {
  const example = /^```js\n(.*?)^```/ms.exec(
    readFileSync(new URL("../README.md", import.meta.url), "utf8"),
  )![1]!;
  const program = example.replace(
    "@varve/broker",
    new URL("../dist/index.js", import.meta.url).href,
  );
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "--eval", program],
    { cwd: temporaryDirectory() },
  );
  expect(stdout.trimEnd().split("\n")).toEqual(
    [...example.matchAll(/console\.log.* \/\/ (.*)/g)].map(([, line]) => line),
  );
});
