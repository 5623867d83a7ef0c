import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { run } from "../harness/child.ts";
import { findProgram } from "../harness/programs.ts";
import { cached } from "./cache.ts";

/** Loads an npm package from the cache, installing it first if it is not there. */
export async function loadPackage(name: string, version: string): Promise<unknown> {
  return createRequire(join(await installPackage(name, version), "package.json"))(name);
}

/** `companions` are the versions of its peer dependencies, by name. */
export function installPackage(
  name: string,
  version: string,
  companions: Readonly<Record<string, string>> = {},
): Promise<string> {
  return cached(`${name.replace("/", "-")}-${version}`, async (cwd) => {
    await writeFile(
      join(cwd, "package.json"),
      JSON.stringify({ dependencies: { [name]: version, ...companions } }),
    );
    // The peers ship prebuilt. The prefix overrides the one that `npm run` passes down.
    const args = ["install", "--prefix", cwd, "--ignore-scripts", "--no-audit", "--no-fund"];
    await run(`Installing ${name} with npm`, findProgram("npm"), args, { cwd });
  });
}

/** Resolves to the path of that version's `node`. The package `node` would fetch it by a script. */
export async function installNode(version: string): Promise<string> {
  const name = `node-linux-${process.arch}`;
  return join(await installPackage(name, version), "node_modules", name, "bin", "node");
}
