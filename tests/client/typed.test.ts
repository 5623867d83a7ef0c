import { defineTopic } from "@varve/client";
import { expect, test } from "vitest";
import { z } from "zod";
import { collect } from "../support/index.ts";
import { codesOf, setUp } from "./support.ts";

const Order = z.object({ id: z.string(), at: z.coerce.date(), total: z.number() });
const orders = defineTopic("orders", { schema: Order, key: (order) => order.id });
const order = { id: "8812", at: new Date(0), total: 5 };

test("a value comes back as its schema makes it, under the key that it gives", async () => {
  const { client } = await setUp();
  await client.send(orders, order);
  await client.send(orders, order, { key: "chosen" });
  expect(await collect(client.read(orders) as never)).toMatchObject([
    { key: Buffer.from("8812"), value: order },
    { key: Buffer.from("chosen"), value: order },
  ]);
});

test("what readers could not take is not sent", async () => {
  const { client } = await setUp();
  const dates = defineTopic("dates", { schema: z.date() });
  const slow = defineTopic("slow", { schema: z.string().refine(async () => true) });
  await expect(client.send(orders, { ...order, total: "5" } as never)).rejects.toThrow(
    /^A message of orders fails its schema: total: /,
  );
  const sends = [
    client.send(dates, new Date()),
    client.send(defineTopic("json"), 1n),
    client.send(defineTopic("json"), undefined),
    client.send(defineTopic("text", { codec: "text" }), null as never),
    client.send(defineTopic("bytes", { codec: "bytes" }), "text" as never),
  ];
  expect(new Set(await codesOf(sends))).toEqual(new Set(["CLIENT_INVALID_MESSAGE"]));
  await expect(client.send(slow, "")).rejects.toThrow(/asynchronous/);
  expect(await client.topics.list()).toEqual([]);
});

test("text, bytes, JSON and a custom codec each come back, and null is a tombstone", async () => {
  const { client } = await setUp();
  const codec = {
    encode: (n: bigint) => n.toString(36),
    decode: (bytes: Buffer) => BigInt(parseInt(String(bytes), 36)),
  };
  for (const [topic, value, raw] of [
    [defineTopic("text", { codec: "text" }), "湖", Buffer.from("湖")],
    [defineTopic("bytes", { codec: "bytes" }), Buffer.of(0xff), Buffer.of(0xff)],
    [defineTopic("json"), { a: [1] }, Buffer.from('{"a":[1]}')],
    [defineTopic("custom", { codec }), 35n, Buffer.from("z")],
    [defineTopic("gone", { schema: Order.nullable() }), null, null],
  ] as never[][]) {
    const receipt = await client.send(topic, value);
    expect((await client.message(receipt))?.value).toEqual(raw);
    expect((await collect(client.read(topic)))[0].value).toEqual(value);
  }
});

test("a reader gets what precedes a bad message, and is told how to pass it", async () => {
  const { client } = await setUp();
  await Promise.all([
    client.send(orders, order),
    client.send("orders", "{"),
    client.send(orders, order),
  ]);
  const reader = client.read(orders);
  expect((await reader.next()).value).toHaveLength(1);
  await expect(reader.next()).rejects.toMatchObject({
    code: "CLIENT_INVALID_MESSAGE",
    message: expect.stringMatching(
      /^Offset 1 in partition 0 .* read from 2\. .* cannot be decoded/,
    ),
  });
});
