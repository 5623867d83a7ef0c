import { expect, test, vi } from "vitest";
import { ServerProcess } from "../support/index.ts";
import { batchOf, createTopic, sender } from "./load.ts";

const COUNTER = new URL("count-copies.js", import.meta.url).href;

/** The bytes that the server copies during `work`. */
async function copiedBy(server: ServerProcess, work: () => Promise<void>) {
  const totals = () => Array.from(server.log.matchAll(/^copied (\d+) bytes$/gm), ([, n]) => +n!);
  const total = async () => {
    const known = totals().length;
    server.signal("SIGUSR2");
    return vi.waitUntil(() => totals()[known], { timeout: 20_000, interval: 5 });
  };
  const before = await total();
  await work();
  return (await total()) - before;
}

test("a batch is copied once on its way to the disk, and not at all on its way back", async () => {
  await using server = await ServerProcess.start({
    under: ["env", `NODE_OPTIONS=--import=${COUNTER}`],
    flags: ["--segment-size", "64MiB"],
  });
  await createTopic(server, 1);
  using client = sender(server);
  const [large, small] = [batchOf(500), batchOf(1)];
  const timesCopied = async (bytes: number, requests: number, request: (n: number) => unknown) =>
    (await copiedBy(server, async () => {
      for (let n = 0; n < requests; n++) await request(n);
    })) /
    (bytes * requests);

  const produced = await timesCopied(large.length, 40, () => client.produce(large));
  const fetched = await timesCopied(large.length, 40, async (n) =>
    expect(await client.fetch(500 * n, large.length)).toBe(large.length),
  );
  const single = await timesCopied(small.length, 200, () => client.produce(small));
  expect(produced).toBeGreaterThanOrEqual(1);
  expect(produced).toBeLessThan(1.1);
  expect(fetched).toBeLessThan(0.01);
  // A small request also leaves the shared read buffer, and zeros fill its block of the log.
  expect(single).toBeLessThan(5.5);
});
