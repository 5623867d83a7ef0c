import { expect, test } from "vitest";
import { numbers, serverAndClient } from "../support/consuming.ts";
import { expectOneLine, run, varve, varveCommand } from "../support/index.ts";

test("offsets lists, resets and forgets a group that commits offsets, and no other", async () => {
  const { server, varve: client } = await serverAndClient();
  await Promise.all(numbers(5).map((n) => client.send("t", n)));
  await client.groups.create("t", "subscribed");
  await server.broker.groups.commit("reports", [{ topic: "t", partition: 0, offset: 2 }]);
  const args = (line: string) => ["offsets", ...line.split(" "), "--server", server.address];
  const cli = (line: string) => varve(...args(line));

  expect(await cli("reset t reports --to latest --dry-run")).toContain("ahead over 3 messages");
  expect(await cli("list")).toBe("TOPIC  GROUP    LAG\nt      reports  3\n");
  expect(JSON.parse(await cli("reset t reports --to 0:1 --json"))).toEqual({
    dryRun: false,
    moves: [{ partition: 0, from: 2, to: 1, end: 5 }],
  });
  expectOneLine(await run(varveCommand(...args("reset t reprots --to latest"))), 1, /No group/);
  expect(await client.offsets.list("t")).toEqual([{ topic: "t", group: "reports", lag: 4 }]);
  await cli("forget t reports");
  expect(await client.offsets.list()).toEqual([]);
});
