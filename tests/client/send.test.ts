import { type Client, connect } from "@varve/client";
import { ErrorCode } from "@varve/protocol";
import { partitionForKey } from "@varve/protocol/records";
import { type Server, startServer } from "@varve/server";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { collect, seededRandom, texts } from "../support/index.ts";
import { Proxy } from "./proxy.ts";
import { numbers } from "./support.ts";

const CONFIG = {
  port: 0,
  httpPort: 0,
  stompPort: 0,
  engine: "memory",
  logLevel: "silent",
} as const;
const random = seededRandom();

let server: Server;
let client: Client;
beforeAll(async () => {
  server = await startServer({ ...CONFIG, maxBatchSize: "64KiB" });
  client = await connect(server.address);
});
afterAll(async () => {
  await client.close();
  await server.close();
});

test("a message comes back whole, though its buffers were reused at once", async () => {
  for (const offset of [0, 1]) {
    const bytes = Buffer.from("abc");
    const headers = { bytes, text: "é", none: null };
    const sending = client.send("whole", bytes, { key: bytes, headers, timestamp: 7 });
    bytes.fill(0);
    expect(await sending).toEqual({ topic: "whole", partition: 0, offset });
  }
  await Promise.all([client.send("whole", null), client.send("whole", "", { key: "" })]);

  const [first, second, tombstone, empty] = await collect(client.read("whole"));
  const abc = Buffer.from("abc");
  expect(first).toEqual({
    topic: "whole",
    partition: 0,
    offset: 0,
    timestamp: 7,
    key: abc,
    value: abc,
    headers: [
      { key: "bytes", value: abc },
      { key: "text", value: Buffer.from("é") },
      { key: "none", value: null },
    ],
  });
  expect(second).toEqual({ ...first, offset: 1 });
  expect([tombstone?.key, tombstone?.value]).toEqual([null, null]);
  expect([empty?.key, empty?.value]).toEqual([Buffer.alloc(0), Buffer.alloc(0)]);
});

test("sends made together share a request", async () => {
  await using proxy = await Proxy.start(server.address);
  await using proxied = await connect(proxy.address);
  const receipts = await Promise.all(numbers(1000).map((n) => proxied.send("together", n)));
  expect(receipts.map(({ offset }) => `${offset}`)).toEqual(numbers(1000));
  expect(proxy.produceRequests).toBe(1);
});

test("keys choose the partition, and without one each partition gets a run in turn", async () => {
  await client.topics.create("spread", { partitions: 5 });
  const keyed = await Promise.all(numbers(50).map((key) => client.send("spread", "", { key })));
  expect(keyed.map((r) => r.partition)).toEqual(numbers(50).map((key) => partitionForKey(key, 5)));
  expect(await client.send("spread", "", { key: "k", partition: 4 })).toMatchObject({
    partition: 4,
  });

  const plain = await Promise.all(
    numbers(320).map(() => client.send("spread", Buffer.alloc(1024))),
  );
  const runs = plain.filter(({ partition }, n) => partition !== plain[n - 1]?.partition);
  expect(runs.map(({ partition }) => partition).sort((a, b) => a - b)).toEqual([0, 1, 2, 3, 4]);
});

test("a bad message fails alone, and its neighbours keep their order", async () => {
  const values = numbers(300).map((n) => n.padEnd(1000));
  const before = values.slice(0, 150).map((value) => client.send("mixed", value));
  const bad = Promise.allSettled([
    client.send("mixed", Buffer.alloc(100_000)),
    client.send("mixed", Buffer.alloc(16 << 20)),
    client.send("mixed", { not: "bytes" } as never),
    client.send("mixed", "", { timestamp: 1.5 }),
    client.send("mixed", "", { partition: 1 }),
    client.send("no spaces", ""),
  ]);
  await Promise.all([...before, ...values.slice(150).map((value) => client.send("mixed", value))]);
  expect((await bad).map((result) => result.status === "rejected" && result.reason.code)).toEqual([
    "CLIENT_TOO_LARGE",
    "CLIENT_TOO_LARGE",
    "CLIENT_INVALID_ARGUMENT",
    "CLIENT_INVALID_ARGUMENT",
    "CLIENT_UNKNOWN_PARTITION",
    "CLIENT_INVALID_TOPIC",
  ]);
  expect(texts(await collect(client.read("mixed")))).toEqual(values);
});

test("where topics are not made on first send, a send fails until its topic exists", async () => {
  await using strict = await startServer({ ...CONFIG, autoCreateTopics: false });
  await using sender = await connect(strict.address);
  const unknown = { code: "CLIENT_UNKNOWN_TOPIC", retriable: false };
  await expect(sender.send("later", "")).rejects.toMatchObject(unknown);
  await sender.topics.create("later");
  expect(await sender.send("later", "")).toMatchObject({ offset: 0 });
});

test("a sender that awaits ready() stays within the buffer, and one that does not is refused", async () => {
  await using small = await connect(server.address, { maxBufferBytes: 20_000 });
  let stored = 0;
  for (let sent = 0; sent < 200; sent++) {
    await small.ready();
    expect(sent - stored).toBeLessThanOrEqual(10);
    void small.send("paced", Buffer.alloc(1000)).then(() => stored++);
  }
  await small.flush();
  expect(stored).toBe(200);

  const flood = Promise.all(numbers(20).map(() => small.send("paced", Buffer.alloc(1000))));
  await expect(flood).rejects.toMatchObject({ code: "CLIENT_BUFFER_FULL", retriable: true });
});

test("flush does not wait for later sends, and close waits for earlier ones", async () => {
  await using proxy = await Proxy.start(server.address);
  const sender = await connect(proxy.address);
  await sender.topics.create("flushed", { partitions: 2 });
  proxy.leaderOf = (partition) => (partition === 0 ? 0 : -1);
  const settled: number[] = [];
  const send = (partition) =>
    void sender.send("flushed", "", { partition }).then(() => settled.push(partition));
  send(0);
  const flushed = sender.flush();
  send(1);
  await flushed;
  expect(settled).toEqual([0]);

  const closed = sender.close();
  proxy.leaderOf = () => 0;
  await closed;
  expect(settled).toEqual([0, 1]);
  await expect(sender.send("flushed", "")).rejects.toMatchObject({ code: "CLIENT_CLOSED" });
});

describe("when brokers misbehave", () => {
  test(`refusals and changes of leader lose, repeat and reorder nothing (seed ${random.seed})`, async () => {
    await using proxy = await Proxy.start(server.address);
    await using sender = await connect(proxy.address, { batchBytes: 200 });
    await sender.topics.create("retried", { partitions: 4 });
    proxy.fateOfProduce = () => {
      // A refusal makes the client look up the leaders, so one change alone may pass unnoticed.
      const turn = proxy.produceRequests;
      if (turn >= 10 && proxy.misrouted === 0)
        proxy.leaderOf = (partition) => (partition + turn) % 2;
      return random.between(0, 3) === 0 ? ErrorCode.NOT_ENOUGH_REPLICAS : undefined;
    };
    const values = numbers(1000);
    const receipts = await Promise.all(
      values.map((n, i) => sender.send("retried", n, { partition: i % 4 })),
    );
    expect(proxy.misrouted).toBeGreaterThan(0);
    expect(receipts.map(({ offset }) => offset)).toEqual(values.map((_, i) => Math.floor(i / 4)));

    const stored = await collect(sender.read("retried"));
    stored.sort((a, b) => a.offset - b.offset || a.partition - b.partition);
    expect(texts(stored)).toEqual(values);
  });

  test("a batch that is sent again is unchanged, though others were built meanwhile", async () => {
    await using proxy = await Proxy.start(server.address);
    await using sender = await connect(proxy.address);
    await sender.topics.create("resent", { partitions: 4 });
    proxy.fateOfProduce = () =>
      proxy.produceRequests % 5 === 0 ? ErrorCode.NOT_ENOUGH_REPLICAS : undefined;
    // Large enough for their memory to be reused, and of several sizes.
    const values = numbers(48).map((n, i) => n.padEnd(5000 + 3000 * (i % 3), `${n} `));
    await Promise.all(
      [0, 1, 2, 3].map(async (partition) => {
        for (let i = partition; i < values.length; i += 4) {
          await sender.send("resent", values[i], { partition });
          await client.send("meanwhile", Buffer.alloc(5000));
        }
      }),
    );

    const stored = await collect(sender.read("resent"));
    stored.sort((a, b) => a.offset - b.offset || a.partition - b.partition);
    expect(texts(stored)).toEqual(values);
  });

  test("a message that never left times out as not stored, and never leaves", async () => {
    await using proxy = await Proxy.start(server.address);
    await client.topics.create("expired");
    await using sender = await connect(proxy.address, { timeout: "1s" });
    proxy.leaderOf = () => -1;
    await expect(sender.send("expired", "late")).rejects.toMatchObject({
      code: "CLIENT_TIMEOUT",
      retriable: true,
      message: expect.stringMatching(/not stored .* no leader/),
    });
    proxy.leaderOf = () => 0;
    expect(await sender.send("expired", "next")).toMatchObject({ offset: 0 });
  });
});
