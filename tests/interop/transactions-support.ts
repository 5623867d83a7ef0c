// Each client plays one script, with a message for both partitions of `t` in each transaction. It
// commits "committed" with offset 1 for the group `g`, aborts "aborted" with offset 2, and is fenced
// with "zombie" open. Its successor commits "last". Then it reads partition 0.

import { expect } from "vitest";
import { everything } from "../../packages/broker/test/kafka-transactions-support.ts";
import { connected } from "../client/support.ts";
import { collect, texts } from "../support/index.ts";
import { serve } from "./kafka-support.ts";

/** `play` resolves to the lines that the client printed. */
export async function expectToTransact(play: (address: string) => Promise<string[]>) {
  const server = await serve();
  const { address, broker } = server;
  await broker.topics.create("t", { partitions: 2 });
  expect(await play(address)).toEqual(["fenced", "read committed", "read last"]);
  for (const partition of [0, 1]) {
    expect((await everything(broker, "t", partition)).join(" ")).toBe(
      "committed COMMIT aborted ABORT zombie ABORT last COMMIT",
    );
    expect(texts(await collect((await connected(address)).read("t", { partition })))).toEqual([
      "committed",
      "last",
    ]);
  }
  expect(await broker.groups.position("g", "t", 0)).toMatchObject({ offset: 1 });
}
