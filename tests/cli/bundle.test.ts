import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ServerProcess, scratchDirectory } from "../support/index.ts";

test("a broker starts from a few files, and not from hundreds", async () => {
  // V8's coverage names every script that a process has run.
  const reports = scratchDirectory();
  await using server = await ServerProcess.start({ under: ["env", `NODE_V8_COVERAGE=${reports}`] });
  await server.stop();
  const files = readdirSync(reports)
    .flatMap((name) => JSON.parse(readFileSync(join(reports, name), "utf8")).result)
    .map((script) => script.url)
    .filter((url) => url.startsWith("file:"));
  expect(files).toContainEqual(expect.stringContaining("/dist/bundle/"));
  expect(files.length, files.join("\n")).toBeLessThan(40);
});
