import { connect } from "@varve/client";
import { expect, onTestFinished, test } from "vitest";
import { loginOf, passwordOf, securedServer } from "../../apps/server/test/access-support.ts";
import { Client, type Headers } from "./client.ts";
import { codeOf, lastWord, portOf, serveStomp } from "./support.ts";

async function secured() {
  const { server } = await securedServer();
  const open = async () => {
    const client = await Client.open(portOf(server.stompAddress));
    onTestFinished(() => void client.socket.destroy());
    return client;
  };
  const as = async (login: string, more?: Headers) => {
    const client = await open();
    expect(codeOf(await client.hello({ login, passcode: passwordOf(login), ...more }))).toBe(
      "CONNECTED",
    );
    return client;
  };
  return { server, open, as };
}

test("a client must log in, and nothing that it sends behind a failed login is stored", async () => {
  const { server, open } = await secured();
  const [nameless, wrong] = [await open(), await open()];
  nameless.write("CONNECT");
  wrong.write("CONNECT", { login: "admin", passcode: "not the password" });
  for (const client of [nameless, wrong]) client.write("SEND", { destination: "/queue/orders" });
  expect([await lastWord(nameless), await lastWord(wrong)]).toEqual([
    "STOMP_CANNOT_CONNECT",
    "BROKER_LOGIN_FAILED",
  ]);
  expect(server.broker.topics.list()).toEqual([]);
});

test("each frame needs the right that its call does", async () => {
  const { server, as } = await secured();
  const durable = { "activemq.subscriptionName": "n" };
  const allowed: Record<string, string[]> = {};
  for (const user of ["reader", "stranger", "producer", "consumer", "admin"]) {
    const client = await as(user, { "client-id": user });
    const may = async (what: string, command: string, headers: Headers) => {
      const code = codeOf(await client.ask(command, headers));
      if (code === "RECEIPT") (allowed[what] ??= []).push(user);
      else expect(code).toBe("BROKER_FORBIDDEN");
      return code === "RECEIPT";
    };
    await may("send", "SEND", { destination: `/queue/orders-to-${user}` });
    await may("schedule", "SEND", { destination: "/topic/orders", AMQ_SCHEDULED_DELAY: 60_000 });
    await client.do("BEGIN", { transaction: "t" });
    await may("send in a transaction", "SEND", { destination: "/topic/orders", transaction: "t" });
    await may("subscribe", "SUBSCRIBE", { id: 1, destination: `/queue/orders-from-${user}` });
    await may("listen", "SUBSCRIBE", { id: 2, destination: "/topic/orders" });
    await may("have a temporary queue", "SUBSCRIBE", { id: 3, destination: "/temp-queue/r" });
    if (
      !(await may("be durable", "SUBSCRIBE", { id: 4, destination: "/topic/orders", ...durable }))
    )
      continue;
    await client.do("UNSUBSCRIBE", { id: 4 });
    await may("delete a durable one", "UNSUBSCRIBE", { id: 4, ...durable });
  }
  const [producers, consumers] = [
    ["producer", "admin"],
    ["consumer", "admin"],
  ];
  expect(allowed).toEqual({
    send: producers,
    schedule: producers,
    "send in a transaction": producers,
    subscribe: consumers,
    listen: consumers,
    "be durable": consumers,
    "have a temporary queue": ["stranger", "producer", "consumer", "admin"],
    "delete a durable one": ["admin"],
  });
  expect(
    server.broker.topics.list().flatMap(({ name }) => /^orders-(.*)/.exec(name)?.[1] ?? []),
  ).toEqual(["from-admin", "from-consumer", "to-admin", "to-producer"]);
});

test("a consumer may reply, by any protocol, where a producer asked it to", async () => {
  const { server, as } = await secured();
  const [asker, worker] = [await as("producer"), await as("consumer")];
  await asker.subscribe("/temp-queue/r");
  await asker.send("/queue/orders", ["question"], { "reply-to": "/temp-queue/r" });
  await worker.subscribe("/queue/orders");
  const replyTo = (await worker.next()).headers["reply-to"];
  const topic = replyTo.replace("/remote-temp-queue/", "__varve_temp_");
  await worker.send(replyTo, ["by STOMP"]);
  await using sdk = await connect(server.address, loginOf("consumer"));
  await sdk.send(topic, "by the SDK");
  expect(await asker.texts(2)).toEqual(["by STOMP", "by the SDK"]);
  expect(codeOf(await worker.ask("SUBSCRIBE", { id: 2, destination: `/queue/${topic}` }))).toBe(
    "BROKER_FORBIDDEN",
  );
});

test("a connection ends with its login, and a subscription with its right", async () => {
  const { server, as } = await secured();
  const [producer, consumer] = [await as("producer"), await as("consumer")];
  await producer.subscribe("/temp-queue/r");
  await consumer.subscribe("/queue/orders");
  await server.broker.users.delete("producer");
  await server.broker.users.update("consumer", { consume: [] });
  await server.broker.send("orders", [{ value: "secret" }]);
  expect([await lastWord(producer), await lastWord(consumer)]).toEqual([
    "BROKER_LOGIN_REQUIRED",
    "BROKER_FORBIDDEN",
  ]);
  expect(consumer.waiting).toEqual([]);
  expect(server.broker.topics.list().map(({ name }) => name)).toEqual(["orders"]);
});

test("the first user ends the connections that were made without one", async () => {
  const { broker, connect } = await serveStomp();
  const client = await connect();
  await broker.users.create("ada", { role: "admin", password: passwordOf("ada") });
  expect(await lastWord(client)).toBe("BROKER_LOGIN_REQUIRED");
});

test("another user with the same client-id cannot split or reset a durable subscription in use", async () => {
  const { server, as } = await secured();
  const id = { "client-id": "app" };
  const [first, second] = [await as("consumer", id), await as("admin", id)];
  const durable = { id: "s", destination: "/topic/orders", "activemq.subscriptionName": "n" };
  await first.do("SUBSCRIBE", { ...durable, ack: "client", "activemq.prefetchSize": 1 });
  await server.broker.send("orders", [{ value: "a" }, { value: "b" }]);
  for (const selector of [undefined, "colour = 'red'"]) {
    const answer = await second.ask("SUBSCRIBE", { ...durable, selector });
    expect(codeOf(answer)).toBe("BROKER_SUBSCRIPTION_CONFLICT");
  }
  await first.ack(await first.next());
  expect(await first.texts(1)).toEqual(["b"]);
  await first.disconnect();
  await second.do("SUBSCRIBE", durable);
  expect(await second.texts(1)).toEqual(["b"]);
});
