import { type Broker, openBroker } from "@varve/broker";
import { expect, onTestFinished, test, vi } from "vitest";
import { failsWith, KIB, Machine, upTo } from "./support.ts";

const attentionOf = async (broker: Broker) =>
  (await broker.inspect.status()).attention.map(({ kind, severity }) => `${severity} ${kind}`);

test("a full disk needs attention for as long as sends are refused", async () => {
  const machine = new Machine({ segmentBytes: 256 * KIB });
  machine.disk.capacityBytes = 8 * 1024 * KIB;
  const broker = await machine.open();
  const send = () => broker.send("t", [{ value: Buffer.alloc(30 * KIB) }]);
  await send();
  expect(await attentionOf(broker)).toEqual([]);

  const fillUp = async () => {
    for (const _ of upTo(1000)) await send();
  };
  await expect(fillUp()).rejects.toMatchObject(failsWith("BROKER_FULL"));
  expect(await attentionOf(broker)).toEqual(["critical disk-full"]);

  machine.disk.capacityBytes *= 100;
  await machine.pass(2000);
  await send();
  expect(await attentionOf(broker)).not.toContain("critical disk-full");
  await broker.close();
});

test("a failed sync needs attention, and the status can still be had", async () => {
  const machine = new Machine();
  const broker = await machine.open();
  await broker.send("t", [{ value: "v" }]);
  await broker.subscriptions.ensure("t", "g");
  await broker.groups.commit("o", [{ topic: "t", partition: 0, offset: 0 }]);
  await machine.disk.idle();
  machine.disk.failNext("sync", "EIO", /commitlog/);
  await expect(broker.send("t", [{ value: "v" }])).rejects.toMatchObject(
    failsWith("BROKER_STORAGE_FAILED"),
  );
  expect(await attentionOf(broker)).toEqual(["critical writing-stopped"]);
  await broker.close().catch(() => {});
});

test("a point of the history that closely follows another shows no dip", async () => {
  const machine = new Machine();
  const broker = await machine.open();
  await broker.inspect.record();
  await broker.send(
    "t",
    upTo(100).map(() => ({ value: "v" })),
  );
  await machine.pass(1000);
  await broker.inspect.record();
  await broker.inspect.record();
  const [first, second] = broker.inspect.history().map((point) => point.messagesInPerSecond);
  expect(first).toBeGreaterThan(0);
  expect(second).toBe(first);
  await broker.close();
});

test.for([
  ["all groups", (broker: Broker) => broker.inspect.groups()],
  ["the status", (broker: Broker) => broker.inspect.status()],
  ["a parked key", (broker: Broker) => broker.inspect.parked("k")],
  [
    "one topic's groups after another's",
    async (broker: Broker) => {
      for (const { name } of broker.topics.list()) await broker.inspect.groups(name);
    },
  ],
] as const)("asking for %s among many topics lets other work through", async ([, ask]) => {
  const broker = await openBroker({ engine: "memory" });
  onTestFinished(() => broker.close());
  await Promise.all(upTo(1000).map((n) => broker.subscriptions.ensure(`t${n}`, "g")));
  const list = vi.spyOn(broker.subscriptions, "list");
  const listed = () => list.mock.results.flatMap(({ value }) => value).length;

  const inFirstTurn = new Promise((resolve) => setImmediate(() => resolve(listed())));
  await ask(broker);
  expect(listed()).toBe(1000);
  expect(await inFirstTurn).toBeLessThan(600);
});
