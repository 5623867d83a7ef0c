#!/usr/bin/env node
import { statSync } from "node:fs";

const changedAt = (path) =>
  statSync(new URL(path, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;

/** Only a checkout has the bundle, and running `tsc` by hand in any package leaves it behind. */
function bundleIsCurrent() {
  const builtAt = changedAt("../../../node_modules/.built");
  const packages = ["broker", "client", "index", "protocol", "sql", "store"];
  return (
    builtAt < Infinity &&
    ["..", ...packages.map((name) => `../../../packages/${name}`)].every(
      (place) => changedAt(`${place}/dist/index.js`) <= builtAt,
    )
  );
}

const { main } = await import(bundleIsCurrent() ? "../dist/bundle/main.js" : "../dist/cli/main.js");
process.exitCode = await main(process.argv.slice(2));
