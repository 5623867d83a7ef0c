// Needs Linux and `strace`.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startProgram, temporaryDirectory } from "./support.ts";

const APPENDS = 3000;

test("a write and then a sync come before each acknowledgement, and neither on the event loop", async () => {
  const trace = join(temporaryDirectory(), "trace");
  const calls = "trace=write,pwrite64,pwritev,fdatasync,fsync,fallocate";
  const program = startProgram(
    `import { writeSync } from "node:fs";
    import { openLog } from "@varve/store";
    const log = await openLog(${JSON.stringify(temporaryDirectory())}, { onWarning() {} });
    for (let n = 0; n < ${APPENDS}; n++) {
      await log.append(Buffer.alloc(100));
      writeSync(1, "acknowledged\\n");
    }
    await log.close();`,
    {
      under: [
        "strace",
        "--follow-forks",
        "--decode-fds",
        "--successful-only",
        "-e",
        calls,
        "-o",
        trace,
      ],
    },
  );
  expect(await program.ended).toEqual([0, null]);

  const lines = readFileSync(trace, "utf8").split("\n");
  const letterOf = (line: string) => {
    if (line.includes('"acknowledged')) return "A";
    if (!line.includes("/00000000000000000000>")) return "";
    return line.includes("pwrite") ? "w" : line.includes("fdatasync") ? "s" : "";
  };
  const before = lines.map(letterOf).join("").split("A").slice(0, -1);
  expect(before).toHaveLength(APPENDS);
  expect(before.filter((steps) => !steps.includes("ws"))).toEqual([]);

  const [eventLoop] = lines.find((line) => letterOf(line) === "A")!.split(" ");
  const own = lines.filter((line) => line.startsWith(`${eventLoop} `));
  expect(own.filter((line) => /pwrite|sync\(|fallocate/.test(line))).toEqual([]);
});
