import { connect } from "@varve/client";
import { SimulatedDisk } from "@varve/store/testing";
import { expect, test } from "vitest";
import { readAll, ServerProcess, texts } from "../support/index.ts";
import { Client, CLOSED, type Frame, type Headers } from "./client.ts";
import { codeOf, KiB, serveStomp, until } from "./support.ts";

const destination = "/queue/t";

/** A client that holds a message and an open transaction, on a disk whose syncs a test decides. */
async function onSimulatedDisk() {
  const disk = new SimulatedDisk({ seed: 1 });
  const broker = { disk, dataDir: "/data", segmentBytes: 1024 * KiB, onEvent() {} };
  const served = await serveStomp({}, { broker });
  const client = await served.connect({ "client-id": "c" });
  await client.send(destination, ["held"]);
  await client.subscribe(destination, { ack: "client", "activemq.prefetchSize": 1 });
  const message = await client.next();
  await client.do("BEGIN", { transaction: "t" });
  await client.send("/topic/t", ["part"], { transaction: "t" });
  return { ...served, disk, client, message };
}

const FRAMES: [name: string, command: string, headers: (held: Frame) => Headers][] = [
  ["a SEND", "SEND", () => ({ destination })],
  ["a scheduled SEND", "SEND", () => ({ destination, AMQ_SCHEDULED_DELAY: 60_000 })],
  ["an ACK", "ACK", ({ headers }) => ({ id: headers.ack })],
  ["a NACK", "NACK", ({ headers }) => ({ id: headers.ack })],
  ["a COMMIT", "COMMIT", () => ({ transaction: "t" })],
  [
    "a durable SUBSCRIBE",
    "SUBSCRIBE",
    () => ({ id: "d", destination: "/topic/t", "activemq.subscriptionName": "n" }),
  ],
];

test.for(FRAMES)(
  "the receipt of %s, and of DISCONNECT, waits for its sync",
  async ([, command, headers]) => {
    const { disk, client, message, connect } = await onSimulatedDisk();
    let held = 0;
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    disk.intercept(({ operation, path }) =>
      operation === "sync" && path.includes("commitlog") ? (held++, released) : undefined,
    );
    client.write(command, { ...headers(message), receipt: "it" });
    client.write("DISCONNECT", { receipt: "bye" });
    await until(() => expect(held).toBeGreaterThan(0));
    // An early receipt would have come by the time that another client has had two answers.
    await (await connect()).do("BEGIN", { transaction: "t" });
    const early = [...client.waiting];
    release();
    expect(early).toEqual([]);
    expect((await client.take(2)).map(({ headers }) => headers["receipt-id"])).toEqual([
      "it",
      "bye",
    ]);
  },
);

test.for(FRAMES)("%s whose sync fails gets an ERROR", async ([, command, headers]) => {
  const { disk, client, message } = await onSimulatedDisk();
  disk.failNext("sync", "EIO", /commitlog/);
  expect((await client.ask(command, headers(message))).command).toBe("ERROR");
});

test("a full disk refuses sends, and the connection is of use once there is room", async () => {
  const { disk, client, message } = await onSimulatedDisk();
  disk.capacityBytes = disk.usedBytes;
  const send = async () => codeOf(await client.ask("SEND", { destination }, "x".repeat(100 * KiB)));
  await until(async () => expect(await send()).toBe("BROKER_FULL"));
  await client.ack(message);
  disk.capacityBytes = 2 ** 40;
  await until(async () => expect(await send()).toBe("RECEIPT"));
});

test("across kill -9 under load, each send with a receipt is kept, and each commit happens once", async () => {
  await using server = await ServerProcess.start();
  const confirmed = { sent: [] as string[], moved: [] as string[] };

  const produce = async (round: number) => {
    using client = await Client.connect(server.stompPort);
    let count = 0;
    const send = (text = `${round}.${count++}`) =>
      client.write("SEND", { destination: "/queue/in", receipt: text }, text);
    while (count < 50) send();
    for (let frame; (frame = await client.next()) !== CLOSED; send()) {
      expect(frame.command).toBe("RECEIPT");
      confirmed.sent.push(frame.headers["receipt-id"]);
    }
  };
  const move = async () => {
    using client = await Client.connect(server.stompPort);
    await client.subscribe("/queue/in", { ack: "client-individual", "activemq.prefetchSize": 10 });
    for (let frame; (frame = await client.next()) !== CLOSED;) {
      const { command, headers, text: transaction } = frame;
      expect(command).not.toBe("ERROR");
      if (command === "RECEIPT") {
        confirmed.moved.push(headers["receipt-id"]);
        continue;
      }
      client.write("BEGIN", { transaction });
      client.write("SEND", { destination: "/topic/out", transaction }, transaction);
      client.write("ACK", { id: headers.ack, transaction });
      client.write("COMMIT", { transaction, receipt: transaction });
    }
  };
  for (const round of [1, 2, 3]) {
    const goal = confirmed.moved.length + 60;
    const clients = Promise.all([produce(round), move(), move()]);
    await Promise.race([
      clients,
      until(() => expect(confirmed.moved.length).toBeGreaterThan(goal)),
    ]);
    await server.kill();
    await clients;
    await server.restart();
  }

  const moved = texts(await readAll(server.address, "out"));
  const kept = new Set([...texts(await readAll(server.address, "in")), ...moved]);
  expect(confirmed.sent.filter((text) => !kept.has(text))).toEqual([]);
  expect(confirmed.moved.filter((text) => !moved.includes(text))).toEqual([]);
  expect(new Set(moved).size).toBe(moved.length);
  {
    await using sdk = await connect(server.address);
    expect(await sdk.groups.list()).toMatchObject([{ topic: "in", acknowledged: moved.length }]);
  }
  await server.expectSound();
});
