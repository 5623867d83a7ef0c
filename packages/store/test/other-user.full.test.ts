// Needs Linux, and the right to become another user.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startProgram, temporaryDirectory } from "./support.ts";

test("pages count as cold for a user from whom the system hides the cache", async () => {
  const path = join(temporaryDirectory(), "file");
  writeFileSync(path, Buffer.alloc(4096, 1), { mode: 0o644 });
  const program = startProgram(`
    import { systemDisk } from "@varve/store";
    const file = await systemDisk().open(${JSON.stringify(path)}, "read");
    console.log(file.map(4096, "read").resident(0, 4096));
    process.setuid(65534);
    console.log(file.map(4096, "read").resident(0, 4096));`);
  await program.ended;
  expect(program.output).toBe("true\nfalse\n");
});
