import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE, startProgram, temporaryDirectory } from "./support.ts";

const readme = readFileSync(join(PACKAGE, "README.md"), "utf8");
const examples = [...readme.matchAll(/^```js\n(.*?)^```/gms)].map(([, source]) => source!);

test.each([0, 1])("the README's example %i prints what its comments say", async (index) => {
  const source = examples[index]!;
  const cwd = temporaryDirectory();
  mkdirSync(join(cwd, "node_modules", "@varve"), { recursive: true });
  symlinkSync(PACKAGE, join(cwd, "node_modules", "@varve", "store"));

  const program = startProgram(source, { cwd });
  expect(await program.ended).toEqual([0, null]);
  const promised = [...source.matchAll(/console\.log.* \/\/ (.*)/g)].map(([, line]) => line);
  expect(program.output.trimEnd().split("\n")).toEqual(promised);
});
