// The harness against the real command, with a few megabytes: no figure is looked at.

import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Scratch } from "../src/harness/scratch.ts";
import { Generator } from "../src/load/generator.ts";
import { readBack } from "../src/load/read-back.ts";
import { replay } from "../src/load/replay.ts";
import { createTopic } from "../src/load/topic.ts";
import { startVarve } from "../src/peers/varve.ts";
import { watchKeys } from "../src/rows/produce/round.ts";

const WRONG = { code: "BENCH_WRONG_DATA" };
const SHAPE = { connections: 2, requestsInFlight: 3, batchesPerRequest: 2, messagesPerBatch: 64 };

test("a round passes only if its keys were indexed as its line says, and all of it comes back", async () => {
  await using scratch = new Scratch(join(tmpdir(), "varve-bench-test-"));
  await using broker = await startVarve(scratch.path);
  const topic = await createTopic(broker.port, "keyed", 4);
  const indexed = await watchKeys({ broker, topicConfig: {} });
  const unindexed = await watchKeys({ broker, topicConfig: { "index.keys": "false" } });

  using generator = await Generator.open(topic, SHAPE);
  const messages = (await generator.send(2 * 1024 * 1024)) / 1024;
  await broker.caughtUp();
  await expect(indexed(messages)).resolves.toBeUndefined();
  await expect(indexed(messages + 1)).rejects.toMatchObject(WRONG);
  await expect(unindexed(messages)).rejects.toMatchObject(WRONG);

  await expect(readBack(topic, generator)).resolves.toBeUndefined();
  generator.acknowledged[3].pop();
  await expect(readBack(topic, generator)).rejects.toMatchObject(WRONG);
});

test("a replay passes only if it gets what was sent, by connections that share partitions too", async () => {
  await using scratch = new Scratch(join(tmpdir(), "varve-bench-test-"));
  await using broker = await startVarve(scratch.path);
  const topic = await createTopic(broker.port, "shared", 2);
  using generator = await Generator.open(topic, SHAPE);
  const bytes = await generator.send(4 * 1024 * 1024);
  await expect(readBack(topic, generator)).resolves.toBeUndefined();

  const scrutinies = ["headers", "bytes"] as const;
  for (const scrutiny of scrutinies)
    await expect(replay(topic, generator, 2, scrutiny)).resolves.toBe(bytes);
  generator.acknowledged[1][20] = { ...generator.acknowledged[1][20], serial: 1_000_000 };
  for (const scrutiny of scrutinies)
    await expect(replay(topic, generator, 2, scrutiny)).rejects.toMatchObject(WRONG);
});
