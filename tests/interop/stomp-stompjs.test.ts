import { Client, type IMessage, Versions } from "@stomp/stompjs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { ServerProcess } from "../support/index.ts";

let server: ServerProcess;
beforeAll(async () => void (server = await ServerProcess.start()));
afterAll(() => server.close());

async function connected(version = "1.2", options = {}) {
  const stompVersions = new Versions([version]);
  const url = `${server.url.replace("http", "ws")}/stomp`;
  const errors: string[] = [];
  let connections = 0;
  const client = new Client({
    stompVersions,
    webSocketFactory: () => new WebSocket(url, stompVersions.protocolVersions()),
    reconnectDelay: 50,
    onConnect: () => connections++,
    onStompError: ({ headers }) => void errors.push(headers.message),
    ...options,
  });
  client.activate();
  onTestFinished(() => client.deactivate());
  await until(() => connections).toBe(1);
  let receipts = 0;
  /** Headers that ask for a receipt, and the promise of it. */
  const receipt = () => {
    const headers = { receipt: `r${++receipts}` };
    return [
      headers,
      new Promise((resolve) => client.watchForReceipt(headers.receipt, resolve)),
    ] as const;
  };
  const subscribe = async (destination: string, more = {}) => {
    const messages: IMessage[] = [];
    const [headers, done] = receipt();
    const { unsubscribe } = client.subscribe(destination, (one) => messages.push(one), {
      ...headers,
      ...more,
    });
    await done;
    return { messages, unsubscribe, bodies: () => messages.map(({ body }) => body) };
  };
  return { client, errors, receipt, subscribe, connections: () => connections };
}

const until = <Value>(read: () => Value) => expect.poll(read, { timeout: 20_000, interval: 10 });

test.for(["1.0", "1.1", "1.2"])(
  "STOMP %s: text, bytes, ACK, NACK and a transaction",
  async (version) => {
    const { client, errors, subscribe } = await connected(version);
    const destination = `/queue/js-${version}`;
    const binaryBody = Uint8Array.of(0, 255, 10, 0, 128);
    // The client escapes only in 1.2.
    const note = version === "1.2" ? "größe: a\\b\nc" : "größe";
    const first = await subscribe(destination, { ack: "client-individual" });
    client.publish({ destination, body: "héllo", headers: { note } });
    client.publish({ destination, binaryBody });
    for (const body of ["bad", "left"]) client.publish({ destination, body });
    await until(() => first.messages).toHaveLength(4);
    const [text, bytes, bad] = first.messages;
    expect([client.connectedVersion, text.body, text.headers.note]).toEqual([
      version,
      "héllo",
      note,
    ]);
    expect(bytes.binaryBody).toEqual(binaryBody);

    text.ack();
    bad.nack();
    const transaction = client.begin();
    bytes.ack({ transaction: transaction.id });
    client.publish({
      destination: `${destination}-out`,
      body: "done",
      headers: { transaction: transaction.id },
    });
    transaction.commit();
    first.unsubscribe();
    await until((await subscribe(destination)).bodies).toEqual(["left"]);
    await until((await subscribe(`${destination}-out`)).bodies).toEqual(["done"]);
    expect(errors).toEqual([]);
  },
);

test("a frame that the client splits over many WebSocket messages arrives whole", async () => {
  const { client, subscribe } = await connected("1.2", {
    splitLargeFrames: true,
    maxWebSocketChunkSize: 1000,
  });
  const body = "0123456789".repeat(50_000);
  const { bodies } = await subscribe("/topic/large");
  client.publish({ destination: "/topic/large", body });
  await until(() => bodies()[0] === body).toBe(true);
});

test("heart-beats go both ways", async () => {
  let heard = 0;
  const beats = {
    heartbeatIncoming: 500,
    heartbeatOutgoing: 500,
    onHeartbeatReceived: () => heard++,
  };
  const { connections, errors } = await connected("1.2", beats);
  // For longer than the server would put up with silence.
  await until(() => heard).toBeGreaterThan(4);
  expect([connections(), errors]).toEqual([1, []]);
});

test("a message with a receipt outlives kill -9, and the client connects again by itself", async () => {
  const { client, receipt, subscribe, connections } = await connected();
  const [headers, stored] = receipt();
  client.publish({ destination: "/queue/kept", body: "kept", headers });
  await stored;
  await server.kill();
  await server.restart();
  await until(connections).toBe(2);
  await until((await subscribe("/queue/kept")).bodies).toEqual(["kept"]);
});
