// Needs util-linux's `script`, which gives a command a terminal.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { connect } from "@varve/client";
import { expect, test } from "vitest";
import { ServerProcess, run, varveCommand } from "../support/index.ts";

async function onTerminal(...args: string[]) {
  const words = varveCommand(...args).map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const { code, stdout } = await run(["script", "-qec", words.join(" "), "/dev/null"]);
  expect(code, String(stdout)).toBe(0);
  return String(stdout).replaceAll("\r\n", "\n");
}

test("a terminal is shown a message's control characters, and a rebuild's progress", async () => {
  await using server = await ServerProcess.start();
  await using client = await connect(server.address);
  await client.send("hostile", "\u001b]0;title\u0007\u202Eend");
  expect(await onTerminal("consume", "hostile", "--to-end", "--server", server.address)).toBe(
    "\\u001b]0;title\\u0007\\u202eend\n",
  );

  for (let n = 0; n < 3; n++) await client.send("bulk", Buffer.alloc(1 << 20));
  await server.stop();
  rmSync(join(server.dataDir, "index"), { recursive: true });
  expect(await onTerminal("repair", "--data-dir", server.dataDir)).toMatch(
    /^Rebuilding the indexes: 0% [^]*: 100% of 3\.\d MiB of log\.\nThe log has no damage/,
  );
});
