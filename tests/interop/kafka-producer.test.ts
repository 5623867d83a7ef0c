import kafkajs from "kafkajs";
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "../client/support.ts";

const { CompressionTypes, Kafka, logLevel, Partitioners } = kafkajs;

test("an idempotent KafkaJS schedules through the delay topic, once though a reply is lost", async () => {
  const { server, client, proxied, stored } = await setUp();
  const { proxy } = await proxied();
  proxy.fateOfProduce = () => (proxy.produceRequests === 1 ? "cut" : undefined);
  const producer = new Kafka({ brokers: [proxy.address], logLevel: logLevel.NOTHING }).producer({
    idempotent: true,
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  onTestFinished(() => producer.disconnect());
  await producer.connect();

  const whens = [
    { "varve-delay": "3600000" },
    { "varve-deliver-at": `${server.clock.now() + 5_400_000}` },
    { "varve-delay-level": "18", "varve-timer-id": "last" },
  ];
  await producer.send({
    topic: "__varve_delay",
    compression: CompressionTypes.GZIP,
    messages: whens.map((when, n) => ({ value: `${n}`, headers: { "varve-topic": "t", ...when } })),
  });
  expect(proxy.produceRequests).toBe(2);
  expect(await client.timers.list()).toMatchObject({ total: 3 });
  await server.clock.advance("100m");
  expect(await client.cancel("t", "last")).toBe("cancelled");
  expect(await stored("t")).toEqual(["0", "1"]);
});
