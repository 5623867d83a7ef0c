// Needs util-linux's `script`, which gives a command a terminal.

import { connect } from "@varve/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { ServerProcess, start, varveCommand } from "../support/index.ts";

async function converse(args: string[], answers: [prompt: string, typed: string][]) {
  const words = varveCommand(...args).map((word) => `'${word}'`);
  const running = start(["script", "-qec", words.join(" "), "/dev/null"]);
  onTestFinished(() => void running.child.kill("SIGKILL"));
  for (const [prompt, typed] of answers) {
    await vi.waitFor(() => expect(running.stdout()).toContain(prompt), { timeout: 30_000 });
    running.child.stdin.write(typed);
  }
  const { code, stdout } = await running.outcome;
  return { code, shown: stdout.toString() };
}

test("a terminal is asked for passwords, and never shows them", async () => {
  await using server = await ServerProcess.start();
  const at = ["--server", server.address];
  const create = ["users", "create", "ada", "--role", "admin", ...at];
  expect(
    await converse(create, [
      ["New password", "first try\r"],
      ["Once more", "second try\r"],
    ]),
  ).toMatchObject({ code: 2, shown: expect.stringContaining("differ") });
  expect(await converse(create, [["New password", "\u0003"]])).toMatchObject({ code: 2 });
  const created = await converse(create, [
    ["New password", "old secrex\u007Ft\r"],
    ["Once more", "old secret\r"],
  ]);
  const changed = await converse(
    ["users", "password", "ada", "--user", "ada", ...at],
    [
      ["New password", "new secret\r"],
      ["Once more", "new secret\r"],
      ["Password of ada", "old secret\r"],
    ],
  );
  expect([created.code, changed.code]).toEqual([0, 0]);
  expect(created.shown + changed.shown).not.toContain("secre");
  await using _client = await connect(server.address, { user: "ada", password: "new secret" });
});
