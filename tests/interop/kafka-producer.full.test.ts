import { fileURLToPath } from "node:url";
import { kafkaClassPath, runWithKafka } from "@varve/bench";
import { beforeAll, expect, test, vi } from "vitest";
import { numbers, proxyOf, setUp } from "../client/support.ts";
import { ServerProcess, readAll, run, texts } from "../support/index.ts";

const PRODUCER = fileURLToPath(new URL("kafka-producer.java", import.meta.url));
const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"];

beforeAll(() => kafkaClassPath(), 600_000);

async function java(task: string, address: string) {
  return (await runWithKafka(PRODUCER, [task, address], QUICK_START)).trim().split("\n");
}

async function librdkafka(address: string) {
  const settings = ["enable.idempotence=true", "batch.num.messages=1"].flatMap((each) => [
    "-X",
    each,
  ]);
  const input = numbers(9).join("\n");
  const { code, stderr } = await run(["kcat", "-PEvv", "-b", address, "-t", "t", ...settings], {
    input,
  });
  expect(code, stderr).toBe(0);
  return [...stderr.matchAll(/delivered to partition 0 \(offset (\d+)\)/g)]
    .map(([, offset]) => offset)
    .slice(1);
}

test.for([
  ["Java's default producer", (address: string) => java("retry", address)],
  ["librdkafka", librdkafka],
] as const)(
  "%s, its replies lost and its broker killed, stores each batch once",
  async ([, send]) => {
    await using server = await ServerProcess.start();
    const proxy = await proxyOf(server.address);
    proxy.fateOfProduce = ([batch]) => (batch.baseSequence > 0 ? "silence" : undefined);
    const offsets = send(proxy.address);
    await vi.waitFor(() => expect(proxy.silenced).toBe(5), { timeout: 40_000 });
    await server.kill();
    proxy.fateOfProduce = () => undefined;
    await server.restart();
    proxy.cutAll();

    expect(await offsets).toEqual(numbers(9).slice(1));
    expect(texts(await readAll(server.address, "t"))).toEqual(numbers(9));
  },
);

test("Java schedules through the delay topic, and is told which message is at fault", async () => {
  const { server, client, stored } = await setUp();
  await client.topics.create("t");
  expect(await java("schedule", server.address)).toEqual([
    expect.stringMatching(/KafkaException: .*invalid records/),
    expect.stringMatching(/InvalidRecordException: .*varve-delay.*soon/),
    "0",
  ]);
  expect(await stored("t")).toEqual([]);
  await server.clock.advance("61m");
  expect(await stored("t")).toEqual(["3600000"]);
});
