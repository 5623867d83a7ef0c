import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import * as wire from "@varve/protocol";
import { committedOnly, encodeBatch, splitBatches } from "@varve/protocol/records";
import { expect, onTestFinished, test } from "vitest";
import { RawClient, serve, stored, until, valuesIn } from "./kafka-support.ts";

const { CONCURRENT_TRANSACTIONS, INVALID_PRODUCER_EPOCH, PRODUCER_FENCED, UNSTABLE_OFFSET_COMMIT } =
  wire.ErrorCode;

/** A transactional producer of the topic `t`, on whichever connection it is given. */
async function producerOn(first: RawClient) {
  const transactionalId = "p";
  const { producerId, producerEpoch } = await first.call(wire.InitProducerId, {
    transactionalId,
    transactionTimeoutMs: 60_000,
  });
  const as = { transactionalId, producerId, producerEpoch };
  const given = new Map<number, string>();
  return {
    as,
    /** The offset that each value was given. */
    given,
    async send(client: RawClient, value: string) {
      const added = await client.call(wire.AddPartitionsToTxn, {
        ...as,
        topics: [{ name: "t", partitions: [0] }],
      });
      expect(added.topics[0].partitions[0].errorCode).toBe(0);
      const producer = {
        id: producerId,
        epoch: producerEpoch,
        baseSequence: given.size,
        transactional: true,
      };
      const { errorCode, baseOffset } = await client.produce(
        encodeBatch([{ value }], { producer }),
      );
      expect(errorCode).toBe(0);
      given.set(baseOffset, value);
    },
    end: async (client: RawClient, commit: boolean) =>
      (await client.call(wire.EndTxn, { ...as, commit })).errorCode,
  };
}

/** A client behind a proxy that can hold its bytes back, and pass them on after it has gone. */
async function proxied(address: { host: string; port: number }) {
  const upstream = connect(address);
  let held: Buffer[] | undefined;
  const proxy = createServer((socket) => {
    socket
      .on("error", () => {})
      .on("data", (bytes: Buffer) => (held ? held.push(bytes) : upstream.write(bytes)));
    upstream.on("data", (bytes) => socket.writable && socket.write(bytes));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const client = new RawClient(connect((proxy.address() as AddressInfo).port, "127.0.0.1"));
  onTestFinished(() => {
    for (const socket of [client.socket, upstream]) socket.destroy();
    proxy.close();
  });
  return {
    client,
    /** The client makes the call, and gives up on it and on its connection. */
    hold: async (call: () => Promise<unknown>) => {
      held = [];
      call().catch(() => {});
      await until(() => expect(held).not.toEqual([]));
      client.socket.destroy();
      return Buffer.concat(held);
    },
    /** Resolves once the broker has answered them all. */
    release: async (...requests: Buffer[]) => {
      const answers: Buffer[] = [];
      upstream.on("data", (bytes: Buffer) => answers.push(bytes)).write(Buffer.concat(requests));
      await until(() => {
        const all = Buffer.concat(answers);
        expect(all).toHaveLength(requests.length * (4 + all.readInt32BE()));
      });
    },
  };
}

test.for([
  ["commit", "its own connection", true],
  ["commit", "a new connection", true],
  ["commit", "its own connection, with its repeats,", true],
  ["abort", "its own connection", false],
] as const)("a late %s on %s does not end the next transaction", async ([, route, commit]) => {
  const { broker, listener, dial } = await serve();
  const { client: old, hold, release } = await proxied(listener.address);
  const producer = await producerOn(old);
  await producer.send(old, "first");
  const late = await hold(() => producer.end(old, commit));

  const client = await dial();
  // The broker cannot know that the old connection is given up, and so asks once more.
  expect([await producer.end(client, commit), await producer.end(client, commit)]).toEqual([
    CONCURRENT_TRANSACTIONS,
    0,
  ]);
  await producer.send(client, "second, before");
  if (route === "its own connection") await release(late);
  else if (route !== "a new connection") await release(late, late, late);
  else {
    const replay = await dial();
    replay.socket.write(late);
    await replay.frame();
  }
  await producer.send(client, "second, after");
  expect(await producer.end(client, !commit)).toBe(0);

  expect(await stored(broker)).toEqual(commit ? ["first"] : ["second, before", "second, after"]);
  for (const [offset, value] of producer.given)
    expect((await valuesIn(await client.fetch(offset)))[0]).toBe(value);
});

test("a producer whose connection has closed goes on at once on a new one", async () => {
  const { broker, listener, dial } = await serve();
  const old = await dial();
  const producer = await producerOn(old);
  await producer.send(old, "v");
  old.socket.destroy();
  await until(() => expect(listener.connections()).toEqual([]));
  expect(await producer.end(await dial(), true)).toBe(0);
  expect(await stored(broker)).toEqual(["v"]);
});

test("a producer may go back to an older connection", async () => {
  const { broker, dial } = await serve();
  const older = await dial();
  await older.call(wire.ApiVersions, {});
  const newer = await dial();
  const producer = await producerOn(newer);
  await producer.send(newer, "v");
  expect([await producer.end(older, true), await producer.end(older, true)]).toEqual([
    CONCURRENT_TRANSACTIONS,
    0,
  ]);
  expect(await stored(broker)).toEqual(["v"]);
});

test("read_committed stops at an open transaction, and is told of an aborted one", async () => {
  const client = await (await serve()).dial();
  const producer = await producerOn(client);
  for (const [value, commit] of [
    ["aborted", false],
    ["committed", true],
  ] as const) {
    await producer.send(client, value);
    await producer.end(client, commit);
  }
  await producer.send(client, "open");
  const fetched = await client.fetch(0, { isolationLevel: 1 });
  const abortedTransactions = [{ producerId: producer.as.producerId, firstOffset: 0 }];
  expect(fetched).toMatchObject({ highWatermark: 5, lastStableOffset: 4, abortedTransactions });
  const shown = committedOnly(splitBatches(fetched.records!), fetched.abortedTransactions!);
  expect(await valuesIn({ records: Buffer.concat(shown) })).toEqual(["committed"]);
  expect(await valuesIn(await client.fetch(4))).toEqual(["open"]);

  const topics = [{ name: "t", partitions: [{ partition: 0, timestamp: -1 }] }];
  for (const [isolationLevel, offset] of [
    [0, 5],
    [1, 4],
  ])
    expect(
      (await client.call(wire.ListOffsets, { isolationLevel, topics })).topics[0].partitions,
    ).toMatchObject([{ offset }]);
});

test("an offset in a transaction is unstable until it ends, here by a successor's start", async () => {
  const client = await (await serve()).dial();
  const { as } = await producerOn(client);
  await client.call(wire.AddOffsetsToTxn, { ...as, group: "g" });
  await client.call(wire.TxnOffsetCommit, {
    ...as,
    group: "g",
    topics: [{ name: "t", partitions: [{ partition: 0, offset: 1 }] }],
  });
  const fetchOffset = async (requireStable: boolean) => {
    const request = { group: "g", topics: [{ name: "t", partitions: [0] }], requireStable };
    return (await client.call(wire.OffsetFetch, request, 7)).topics[0].partitions[0];
  };
  expect([await fetchOffset(true), await fetchOffset(false)]).toMatchObject([
    { offset: -1, errorCode: UNSTABLE_OFFSET_COMMIT },
    { offset: -1, errorCode: 0 },
  ]);
  await producerOn(client);
  expect(await fetchOffset(true)).toMatchObject({ offset: -1, errorCode: 0 });
  for (const [version, errorCode] of [
    [1, INVALID_PRODUCER_EPOCH],
    [2, PRODUCER_FENCED],
  ])
    expect(await client.call(wire.EndTxn, { ...as, commit: true }, version)).toMatchObject({
      errorCode,
    });
});
