import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { ServerConfig } from "@varve/server";
import { startTestServer } from "@varve/server/testing";
import { expect, onTestFinished, test } from "vitest";
import { type ClientOptions, WebSocket } from "ws";
import { passwordOf, securedServer } from "../../apps/server/test/access-support.ts";
import { frameOf } from "./client.ts";
import { MiB, until } from "./support.ts";

const HELLO = frameOf("CONNECT", { "accept-version": "1.2" });

async function serve(config: ServerConfig = {}) {
  const server = await startTestServer({ logLevel: "silent", ...config });
  onTestFinished(() => server.close());
  return server;
}

async function dial({ url }: { url: string }, options: ClientOptions = {}) {
  const ws = new WebSocket(
    `${url.replace("http", "ws")}/stomp`,
    ["v10.stomp", "v12.stomp"],
    options,
  );
  onTestFinished(() => ws.terminate());
  const heard: [command: string, binary: boolean][] = [];
  ws.on("message", (data: Buffer, binary) => heard.push([data.toString().split("\n")[0], binary]));
  await once(ws, "open");
  return { ws: ws.on("error", () => {}), heard };
}

test("only this server's pages, those named, and clients that are no browser may open one", async () => {
  const server = await serve({ stompOrigins: "https://shop.example" });
  const verdict = (headers: Record<string, string>) =>
    dial(server, { headers }).then(
      () => "open",
      (error) => error.message.slice(-3),
    );
  const rebound = `rebound.example:${new URL(server.url).port}`;
  for (const [headers, expected] of [
    [{}, "open"],
    [{ origin: server.url }, "open"],
    [{ origin: "https://shop.example", "sec-fetch-site": "cross-site" }, "open"],
    [{ origin: "https://other.example" }, "403"],
    [{ origin: "https://shop.example.other.example" }, "403"],
    [{ origin: "http://127.0.0.1:1" }, "403"],
    [{ origin: "null" }, "403"],
    [{ "sec-fetch-site": "same-site" }, "403"],
    [{ origin: `http://${rebound}`, host: rebound }, "403"],
  ] as const)
    expect(await verdict(headers), JSON.stringify(headers)).toBe(expected);
});

test("frames may share a message, and each answer is one: text, unless its body is not", async () => {
  const { ws, heard } = await dial(await serve());
  const destination = "/queue/a";
  const frames = [
    frameOf("SEND", { destination }, "é"),
    frameOf("SEND", { destination }, Buffer.of(255)),
  ];
  ws.send(Buffer.concat([HELLO, ...frames, frameOf("SUBSCRIBE", { id: 1, destination })]));
  await until(() => expect(heard).toHaveLength(3));
  expect(ws.protocol).toBe("v12.stomp");
  expect(heard).toEqual([
    ["CONNECTED", false],
    ["MESSAGE", false],
    ["MESSAGE", true],
  ]);
  ws.ping();
  await once(ws, "pong");
});

test("a message over the limit, or a broken frame, closes it", async () => {
  const server = await serve();
  const [large, broken] = [await dial(server), await dial(server)];
  large.ws.send(Buffer.alloc(9 * MiB));
  broken.ws.send("HELLO\n\n\0");
  const closes = await Promise.all([once(large.ws, "close"), once(broken.ws, "close")]);
  expect([closes.map(([code]) => code), broken.heard]).toEqual([[1009, 1000], [["ERROR", false]]]);
});

test("WebSockets are listed, do not crowd out HTTP, and are told when the server stops", async () => {
  const server = await serve();
  const all = [];
  while (all.length < 300) all.push(await dial(server));
  const { connections, total } = await (await fetch(`${server.url}/api/v1/connections`)).json();
  expect([total, connections[0].protocol]).toEqual([300, "stomp-websocket"]);
  await server.close();
  expect(new Set(all.map(({ heard }) => heard.join()))).toEqual(new Set(["ERROR,false"]));
});

test("a request that offers another upgrade is answered as any other", async () => {
  const server = await serve();
  const headers = { connection: "Upgrade", upgrade: "h2c", "content-type": "application/json" };
  const sent = request(`${server.url}/api/v1/topics`, { method: "POST", headers });
  const [response] = await once(sent.end(JSON.stringify({ name: "made" })), "response");
  expect(response.statusCode, await text(response)).toBe(200);
  expect(server.broker.topics.get("made")).toBeDefined();
});

test("by TLS it takes a login in CONNECT, and no HTTP credentials in its place", async () => {
  const { server, ca, tokens } = await securedServer({ tls: true });
  const byHeader = await dial(server, { ca, headers: { authorization: `Bearer ${tokens.admin}` } });
  const byLogin = await dial(server, { ca });
  byHeader.ws.send(HELLO);
  byLogin.ws.send(frameOf("CONNECT", { login: "admin", passcode: passwordOf("admin") }));
  await until(() =>
    expect([byHeader.heard, byLogin.heard]).toEqual([[["ERROR", false]], [["CONNECTED", false]]]),
  );
});
