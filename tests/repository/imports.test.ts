import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchDirectory } from "../support/index.ts";

const SCRIPT = join(import.meta.dirname, "../../scripts/check-imports.js");

function check(file: string, source: string) {
  const root = scratchDirectory();
  for (const directory of ["packages", "apps", dirname(file)])
    mkdirSync(join(root, directory), { recursive: true });
  writeFileSync(join(root, file), source);
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, root], { encoding: "utf8" });
  return [status, stderr];
}

test("the import check passes what runs downward", () => {
  expect(
    check("packages/index/src/a.ts", 'import { a } from "@varve/store";\nimport "./b.ts";'),
  ).toEqual([0, ""]);
});

test.each([
  ["packages/store/src/a.ts", 'import {\n  a,\n} from "@varve/broker";', /not below/],
  ["packages/store/src/a.ts", 'export * from "@varve/index";', /not below/],
  ["packages/client/src/a.ts", 'await import("@varve/store");', /not below/],
  ["packages/index/src/a.ts", 'import { a } from "@varve/store/dist/clock.js";', /no public entry/],
  [
    "packages/index/src/a.ts",
    'import { a } from "../../store/src/clock.ts";',
    /leaves its package/,
  ],
  ["packages/protocol/src/a.ts", 'import "node:fs/promises";', /does I\/O/],
  ["apps/console/src/a.tsx", 'import { a } from "@varve/server/api";', /import type/],
  ["packages/new/src/a.ts", "", /no place yet/],
])("the import check fails %s with %j", (file, source, message) => {
  expect(check(file, source)).toEqual([1, expect.stringMatching(message)]);
});
