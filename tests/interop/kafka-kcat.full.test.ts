import type { Server } from "@varve/server";
import { expect, test } from "vitest";
import { run } from "../support/index.ts";
import {
  makeCompactedTopic,
  serve,
  storedBatches,
  storedMessages,
  SURVIVORS,
} from "./kafka-support.ts";

async function kcat({ address }: Server, args: string[], input?: string) {
  const { code, stdout, stderr } = await run(["kcat", "-b", address, ...args], { input });
  expect(code, stderr).toBe(0);
  return stdout.toString().split("\n").slice(0, -1);
}

function consume(server: Server, topic: string, from: string, format: string, ...more: string[]) {
  const settings = ["-X", "check.crcs=true", "-X", "fetch.wait.max.ms=10"];
  return kcat(server, [
    "-CeqZ",
    "-t",
    topic,
    "-o",
    from,
    "-f",
    `${format}\n`,
    ...settings,
    ...more,
  ]);
}

test.for(["none", "gzip", "snappy", "lz4", "zstd"])(
  "keys, headers and nulls pass with %s",
  async (codec) => {
    const server = await serve();
    const lines = Array.from({ length: 500 }, (_, n) => `key-${n}:${"湖".repeat(50)}${n}`);
    const flags = [
      "-PZ",
      "-K:",
      "-z",
      codec,
      "-H",
      "from=kcat",
      "-H",
      "from=twice",
      "-X",
      "linger.ms=200",
    ];
    await kcat(server, [...flags, "-t", "t"], `${lines.join("\n")}\ngone:\n`);

    // librdkafka sends uncompressed, in silence, if it misses a version that it looks for.
    expect((await storedBatches(server, "t")).map(({ compression }) => compression)).toContain(
      codec,
    );
    expect((await storedMessages(server, "t")).at(-1)).toMatchObject({
      key: "gone",
      value: null,
      headers: ["from=kcat", "from=twice"],
    });
    expect(await consume(server, "t", "beginning", "%k:%s %h")).toEqual(
      [...lines, "gone:NULL"].map((line) => `${line} from=kcat,from=twice`),
    );
    expect((await server.broker.find("key-7")).messages).toMatchObject([{ offset: 7 }]);
  },
);

test("offsets are found by time, and counted from the end", async () => {
  const server = await serve();
  for (const times of [
    [1000, 2000, 3000],
    [4000, 5000],
  ]) {
    await server.broker.send(
      "t",
      times.map((timestamp) => ({ value: "x", timestamp })),
    );
  }
  expect(await kcat(server, ["-Q", "-t", "t:0:1500"])).toEqual(["t [0] offset 1"]);
  expect(await kcat(server, ["-Q", "-t", "t:0:5001"])).toEqual(["t [0] offset -1"]);
  expect(await consume(server, "t", "s@2500", "%o %T", "-o", "e@5000")).toEqual([
    "2 3000",
    "3 4000",
  ]);
  expect(await consume(server, "t", "-1", "%o")).toEqual(["4"]);
});

test("a compacted topic is read to its end, from any offset", async () => {
  const server = await serve();
  await makeCompactedTopic(server);
  for (let from = 0; from <= 9; from++) {
    expect(await consume(server, "compacted", `${from}`, "%o %k %s")).toEqual(
      SURVIVORS.filter((line) => parseInt(line) >= from),
    );
  }
  await server.broker.send("compacted", [{ key: "d", value: "d1" }]);
  expect(await consume(server, "compacted", "beginning", "%o %k %s")).toEqual([
    ...SURVIVORS,
    "9 d d1",
  ]);
});

test("lists topics, and reports a message that is too large", async () => {
  const server = await serve();
  await server.broker.topics.create("small", {
    partitions: 2,
    config: { "max.message.bytes": "1024" },
  });
  expect(await kcat(server, ["-L"])).toContain('  topic "small" with 2 partitions:');
  const refused = await run(["kcat", "-P", "-b", server.address, "-t", "small"], {
    input: `${"x".repeat(2000)}\n`,
  });
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Message size too large"),
  });
});
