import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openBroker } from "@varve/broker";
import { encodeBatch, partitionForKey } from "@varve/protocol/records";
import { describe, expect, test } from "vitest";
import { fileEngineOnly } from "./engines.ts";
import {
  all,
  contents,
  failsWith,
  fileStats,
  KIB,
  Machine,
  padded,
  realBroker,
  temporaryDirectory,
  upTo,
} from "./support.ts";

const wanted = (offset: number, partition = 0) => ({
  topic: "t",
  partition,
  offset,
  maxBytes: 1024 * KIB,
});

describe("sending and reading", () => {
  test("returns keys, values, headers and times as they were sent, null and empty apart", async () => {
    const broker = await realBroker({ defaultPartitions: 7 });
    const [id] = await broker.send("t", [
      { key: "order-1", value: "", headers: { a: "é", b: null }, timestamp: 5 },
    ]);
    expect(id).toEqual({ topicId: 1, partition: partitionForKey("order-1", 7), offset: 0 });
    const message = {
      ...id,
      topic: "t",
      timestamp: 5,
      key: Buffer.from("order-1"),
      value: Buffer.alloc(0),
      headers: [
        { key: "a", value: Buffer.from("é") },
        { key: "b", value: null },
      ],
    };
    expect(await all(broker.read("t", { partition: id!.partition }))).toEqual([message]);
    expect(await broker.message(id!)).toEqual(message);
    expect(await broker.find("order-1")).toEqual({ messages: [message], cursor: undefined });
    expect(await broker.message({ ...id!, offset: 1 })).toBeUndefined();
  });

  test("cuts a large send into batches, and refuses one that no commit could hold", async () => {
    const broker = await realBroker({ segmentBytes: 64 * KIB });
    const send = (count: number) =>
      broker.send(
        "t",
        upTo(count).map((n) => ({ value: padded(n, 5000) })),
      );
    await expect(send(60)).rejects.toMatchObject(failsWith("BROKER_TOO_LARGE", /several sends/));
    expect((await send(40)).map(({ offset }) => offset)).toEqual(upTo(40));
    expect(await contents(broker, "t")).toEqual(upTo(40).map((n) => `${n}:${n}`));
    expect(await contents(broker, "t", { from: 38 })).toEqual(["38:38", "39:39"]);
  });

  test("stores a request of more batches than one commit holds, in order", async () => {
    const broker = await realBroker({ segmentBytes: 64 * KIB });
    await broker.topics.create("t");
    await broker.produce(
      upTo(300).map((n) => ({
        topic: "t",
        partition: 0,
        bytes: encodeBatch([{ value: padded(n, 5000) }]),
      })),
    );
    expect(await contents(broker, "t")).toEqual(upTo(300).map((n) => `${n}:${n}`));
  });

  test("keeps sends in order while their topic is being created", async () => {
    for (const hops of upTo(14)) {
      const broker = await new Machine().open();
      const created = broker.topics.create("t");
      const first = broker.send("t", [{ value: "first" }]);
      await created;
      for (const _ of upTo(hops)) await Promise.resolve();
      await Promise.all([first, broker.send("t", [{ value: "second" }])]);
      expect(await contents(broker, "t"), `${hops} hops later`).toEqual(["0:first", "1:second"]);
    }
  });

  test("lets the event loop turn while it looks through a batch of very many records", async () => {
    const broker = await realBroker({ segmentBytes: 4096 * KIB });
    await broker.topics.create("t");
    const bytes = encodeBatch(upTo(100_000).map(() => ({ value: "" })));
    await broker.produce([{ topic: "t", partition: 0, bytes }]);
    let turns = 0;
    let looking = true;
    const count = () => looking && setImmediate(count) && turns++;
    count();
    expect(await broker.message({ topicId: 1, partition: 0, offset: 99_999 })).toMatchObject({
      offset: 99_999,
    });
    looking = false;
    expect(turns).toBeGreaterThan(20);
  });

  test.each([
    [{ value: padded("", 2000) }, "BROKER_TOO_LARGE"],
    [{ value: "v", partition: 1 }, "BROKER_UNKNOWN_PARTITION"],
    [{ value: 7 }, "BROKER_INVALID_ARGUMENT"],
    [{ value: "v", timestamp: 0.5 }, "BROKER_INVALID_ARGUMENT"],
  ])("stores nothing of a send that has the bad message %#", async (message, code) => {
    const broker = await realBroker();
    await broker.topics.create("t", { config: { "max.message.bytes": "1500" } });
    await expect(broker.send("t", [{ value: "good" }, message as never])).rejects.toMatchObject(
      failsWith(code),
    );
    expect(broker.offsets("t", 0).end).toBe(0);
  });

  test("stores the good batches of a request, and says what is wrong with each other", async () => {
    const broker = await realBroker({ maxBatchBytes: 4 * KIB });
    await broker.topics.create("t");
    await broker.topics.create("table", { config: { "cleanup.policy": "compact" } });
    const good = encodeBatch([{ value: "good" }]);
    const flipped = Buffer.from(good);
    flipped[flipped.length - 2]! ^= 1;
    const transactional = encodeBatch([{ value: "v" }], {
      producer: { id: 1, epoch: 0, baseSequence: 0, transactional: true },
    });
    const outcomes = await broker.produce([
      ...[
        good,
        flipped,
        good.subarray(0, 30),
        encodeBatch([{ value: padded("", 5000) }]),
        transactional,
        good,
      ].map((bytes) => ({ topic: "t", partition: 0, bytes })),
      { topic: "t", partition: -1, bytes: good },
      { topic: "absent", partition: 0, bytes: good },
      { topic: "table", partition: 0, bytes: good },
    ]);
    expect(
      outcomes.map(
        (outcome) => outcome.error?.code ?? (outcome as { baseOffset: number }).baseOffset,
      ),
    ).toEqual([
      0,
      "BROKER_CORRUPT_BATCH",
      "BROKER_CORRUPT_BATCH",
      "BROKER_TOO_LARGE",
      "BROKER_UNKNOWN_PRODUCER",
      1,
      "BROKER_UNKNOWN_PARTITION",
      "BROKER_UNKNOWN_TOPIC",
      "BROKER_INVALID_BATCH",
    ]);
    expect(await contents(broker, "t")).toEqual(["0:good", "1:good"]);
  });

  test.each([-1, 2, 0.5, NaN])("refuses to read from offset %d", async (from) => {
    const broker = await realBroker();
    await broker.send("t", [{ value: "v" }]);
    await expect(contents(broker, "t", { from })).rejects.toMatchObject(
      failsWith("BROKER_OFFSET_OUT_OF_RANGE", /Read from 0 to 1/),
    );
  });

  test("follows from the moment of the call, until the signal or the close", async () => {
    const broker = await realBroker();
    await broker.send("t", [{ value: "before" }]);
    const stop = new AbortController();
    const [one, other] = [stop.signal, undefined].map((signal) =>
      broker.read("t", { from: "latest", follow: true, signal }),
    );
    await broker.send("t", [{ value: "after" }]);
    for (const reader of [one!, other!])
      expect(String((await reader.next()).value.value)).toBe("after");
    const [first, second] = [one!.next(), other!.next()];
    stop.abort();
    expect((await first).done).toBe(true);
    await broker.close();
    expect((await second).done).toBe(true);
    await expect(broker.send("t", [{ value: "late" }])).rejects.toMatchObject(
      failsWith("BROKER_CLOSED"),
    );
  });

  test("finds offsets by time", async () => {
    const broker = await realBroker();
    for (const times of [[10, 30, 20], [25, 90, 90], [40]])
      await broker.send(
        "t",
        times.map((timestamp) => ({ value: "", timestamp })),
      );
    expect(await broker.offsetAtTime("t", 0, 15)).toEqual({ offset: 1, timestamp: 30 });
    expect(await broker.offsetAtTime("t", 0, 31)).toEqual({ offset: 4, timestamp: 90 });
    expect(await broker.offsetAtTime("t", 0, 91)).toBeUndefined();
    expect(await broker.offsetOfMaxTime("t", 0)).toEqual({ offset: 4, timestamp: 90 });
  });
});

describe("a fetch", () => {
  test("waits for enough bytes, or for its time to be up", async () => {
    const machine = new Machine({ defaultPartitions: 2 });
    const broker = await machine.open();
    await broker.topics.create("t");
    const sizes: (number[] | undefined)[] = [undefined, undefined];
    for (const [n, minBytes] of [1500, 9000].entries()) {
      void broker
        .fetch({
          partitions: [wanted(0), wanted(0, 1)],
          maxBytes: 1024 * KIB,
          minBytes,
          maxWaitMs: 1000,
        })
        .then(({ partitions }) => (sizes[n] = partitions.map(({ batches }) => batches.length)));
    }
    await broker.send("t", [{ value: padded("", 1000), partition: 0 }]);
    await machine.pass(250);
    expect(sizes).toEqual([undefined, undefined]);
    await broker.send("t", [{ value: padded("", 1000), partition: 1 }]);
    await machine.disk.idle();
    expect(sizes).toEqual([[1, 1], undefined]);
    await machine.pass(750);
    expect(sizes[1]).toEqual([1, 1]);
  });

  test("shares its limit among partitions, and always gives the first batch", async () => {
    const broker = await realBroker({ defaultPartitions: 2 });
    for (const partition of [0, 0, 1])
      await broker.send("t", [{ value: padded("", 1000), partition }]);
    const counts = async (maxBytes: number) => {
      using result = await broker.fetch({
        partitions: [wanted(0), wanted(0, 1), wanted(0, 2)],
        maxBytes,
      });
      return result.partitions.map(({ batches, error }) => error?.code ?? batches.length);
    };
    expect(await counts(1)).toEqual([1, 0, "BROKER_UNKNOWN_PARTITION"]);
    expect(await counts(2500)).toEqual([2, 0, "BROKER_UNKNOWN_PARTITION"]);
    expect(await counts(9000)).toEqual([2, 1, "BROKER_UNKNOWN_PARTITION"]);
  });

  test("sees nothing, and no send is acknowledged, before the sync", async () => {
    fileEngineOnly("the file engine's sync");
    const machine = new Machine();
    const broker = await machine.open();
    await broker.send("t", [{ value: "first" }]);
    let open = () => {};
    const reached = new Promise<void>((resolve) =>
      machine.disk.intercept(({ operation, path }) => {
        if (operation !== "sync" || !/commitlog\/0+$/.test(path)) return undefined;
        resolve();
        return new Promise<void>((go) => (open = go));
      }),
    );
    let acknowledged = false;
    const sent = broker
      .send("t", [{ key: "k", value: "second" }])
      .then(() => (acknowledged = true));
    await reached;
    expect([await contents(broker, "t"), (await broker.find("k")).messages, acknowledged]).toEqual([
      ["0:first"],
      [],
      false,
    ]);
    open();
    await sent;
    expect(await contents(broker, "t")).toEqual(["0:first", "1:k=second"]);
  });
});

describe("opening", () => {
  test("refuses a directory that another broker has, until that one closes", async () => {
    fileEngineOnly();
    const dataDir = temporaryDirectory();
    const first = await realBroker({ dataDir });
    await expect(openBroker({ dataDir })).rejects.toMatchObject(
      failsWith("BROKER_LOCKED", /in use by a running broker/),
    );
    await first.close();
    expect(fileStats(await realBroker({ dataDir })).log.recovery.outcome).toBe("clean");
  });

  test("names what is wrong with a path or an option", async () => {
    const file = join(temporaryDirectory(), "file");
    writeFileSync(file, "");
    await expect(openBroker({ dataDir: file })).rejects.toMatchObject(
      failsWith("BROKER_UNUSABLE_DIRECTORY", /Cannot write to/),
    );
    for (const [name, value] of Object.entries({
      dataDir: undefined,
      engine: "tape",
      index: "hash",
      segmentBytes: 70_000,
      flush: "often",
      maxBatchBytes: 1,
      cleanupIntervalMs: 0,
    })) {
      const opened = openBroker({ dataDir: temporaryDirectory(), [name]: value });
      await expect(opened).rejects.toMatchObject(
        failsWith("BROKER_INVALID_ARGUMENT", new RegExp(`^${name} is`)),
      );
    }
  });
});

test("the memory engine refuses sends at its limit, and takes them again once there is room", async () => {
  await using broker = await openBroker({ engine: "memory", memoryLimitBytes: 100 * KIB });
  const send = () => broker.send("t", [{ value: padded("", 10 * KIB) }]);
  await expect(broker.send("t", [{ value: padded("", 99 * KIB) }])).rejects.toMatchObject(
    failsWith("BROKER_TOO_LARGE"),
  );
  for (const _ of upTo(9)) await send();
  await expect(send()).rejects.toMatchObject({
    ...failsWith("BROKER_FULL", /limit of 102400 bytes/),
    retriable: true,
  });
  expect(await contents(broker, "t")).toHaveLength(9);
  await broker.topics.purge("t");
  expect(await send()).toMatchObject([{ offset: 9 }]);
  await expect(broker.backUp("/nowhere")).rejects.toMatchObject(failsWith("BROKER_UNSUPPORTED"));
});
