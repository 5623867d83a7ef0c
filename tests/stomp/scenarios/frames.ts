import { CLOSED } from "../client.ts";
import { pick, type Scenario, type Stage } from "../stage.ts";

const BINARY = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

async function firstFrame(stage: Stage, bytes: string) {
  const client = await stage.open();
  client.socket.write(bytes);
  const { command, headers } = await client.next();
  return command === "ERROR" ? [command, (await client.next()).command] : headers.version;
}

async function laterFrame(stage: Stage, bytes: string) {
  const client = await stage.connect();
  client.socket.write(bytes);
  return stage.after(client, await client.next());
}

export const FRAMES: Scenario[] = [
  {
    name: "The newest version that both know is chosen",
    run: (stage) =>
      Promise.all(
        [
          "CONNECT\n\n\0",
          "STOMP\naccept-version:1.0,1.1,2.0\n\n\0",
          "CONNECT\r\naccept-version:1.1,1.2\r\n\r\n\0",
        ].map((bytes) => firstFrame(stage, bytes)),
      ),
    sees: ["1.0", "1.1", "1.2"],
  },
  {
    name: "A bad first frame ends the connection",
    run: (stage) =>
      Promise.all(
        [
          "CONNECT\naccept-version:3.0\n\n\0",
          "CONNECT\naccept-version:1.2\nheart-beat:often\n\n\0",
          "SEND\ndestination:/queue/a\n\n\0",
        ].map((bytes) => firstFrame(stage, bytes)),
      ),
    sees: Array(3).fill(["ERROR", "closed"]),
  },
  {
    name: "A broken frame ends the connection",
    run: (stage) =>
      Promise.all(
        [
          "SHOUT\n\n\0",
          "CONNECT\naccept-version:1.2\n\n\0",
          `SEND\ndestination:${stage.queue}\ncontent-length:1\n\nabc\0`,
        ].map((bytes) => laterFrame(stage, bytes)),
      ),
    sees: Array(3).fill("ERROR, closed"),
  },
  {
    name: "A refused frame does not",
    run: (stage) =>
      Promise.all([
        stage.outcome("SEND"),
        stage.outcome("SEND", { destination: stage.queue, transaction: "unknown" }),
        stage.outcome("SUBSCRIBE", { destination: stage.queue }),
        stage.outcome("SUBSCRIBE", { id: "s", destination: stage.queue, selector: "a = =" }),
        stage.outcome("UNSUBSCRIBE", { id: "unknown" }),
        stage.outcome("ACK", { id: "unknown" }),
        stage.outcome("COMMIT", { transaction: "unknown" }),
        stage.outcome("ABORT", { transaction: "unknown" }),
      ]),
    sees: Array(8).fill("ERROR, open"),
  },
  {
    name: "An ERROR names the receipt that it stands for",
    run: async (stage) =>
      pick(await (await stage.connect()).ask("SEND", { receipt: "77" }), "receipt-id"),
    sees: { "receipt-id": "77" },
  },
  {
    name: "A login is ignored while there are no users",
    run: async (stage) =>
      (await (await stage.open()).hello({ login: "guest", passcode: "guest" })).command,
    sees: "CONNECTED",
  },
  {
    name: "Heart-beats are sent, and a client that stops its own is dropped",
    async run(stage) {
      const client = await stage.open();
      const { headers } = await client.hello({ "heart-beat": "600,200" });
      await client.next(() => false);
      return [headers["heart-beat"], client.heartBeats > 0];
    },
    sees: ["200,600", true],
  },
  {
    name: "DISCONNECT is answered, and then the connection closes",
    async run(stage) {
      const client = await stage.connect();
      return [(await client.ask("DISCONNECT")).command, (await client.next()) === CLOSED];
    },
    sees: ["RECEIPT", true],
  },
  {
    name: "A body of any bytes, and escaped and repeated headers, arrive as they were sent",
    async run(stage) {
      const client = await stage.subscriber(stage.queue);
      const head = `SEND\ndestination:${stage.queue}\ncontent-length:256\n`;
      const odd =
        "x:1\nx:2\npadded: é \nempty:\nescaped:a\\cb\\n\\\\\\r\ncolon:a:b\nslash:a\\tb\n\n";
      client.socket.write(Buffer.concat([Buffer.from(head + odd), BINARY, Buffer.of(0)]));
      const message = await client.next();
      const names = ["x", "padded", "empty", "escaped", "colon", "slash"];
      return { same: message.body.equals(BINARY), ...pick(message, ...names) };
    },
    sees: {
      same: true,
      x: "1",
      padded: " é ",
      empty: "",
      escaped: "a\\cb\\n\\\\\\r",
      colon: "a\\cb",
      slash: "a\\\\tb",
    },
  },
  {
    name: "A message has JMS's headers",
    async run(stage) {
      const client = await stage.subscriber(stage.queue);
      const given = {
        "content-type": "text/plain",
        "correlation-id": "c",
        "reply-to": "/topic/r",
        type: "order",
        priority: "12",
        expires: "99999999999999",
        persistent: "true",
      };
      await client.do("SEND", { destination: stage.queue, ...given, "message-id": "mine" });
      await client.do("SEND", { destination: stage.queue });
      const [full, bare] = await client.take(2);
      return [
        pick(full, ...Object.keys(given), "receipt"),
        pick(bare, "priority", "expires", "subscription", "persistent", "redelivered", "ack"),
        full.headers["message-id"] !== "mine" && /^\d{13}$/.test(bare.headers.timestamp),
      ];
    },
    sees: [
      {
        "content-type": "text/plain",
        "correlation-id": "c",
        "reply-to": "/topic/r",
        type: "order",
        priority: "9",
        expires: "99999999999999",
        persistent: "true",
      },
      { priority: "4", expires: "0", subscription: "s" },
      true,
    ],
  },
  {
    name: "1.0 needs no subscription id, and trims its headers",
    async run(stage) {
      const login = { "accept-version": undefined };
      const client = await stage.subscriber(stage.queue, { id: undefined, ack: "client" }, login);
      await client.send(stage.queue, ["a", "b"], { padded: " x " });
      const [first] = await client.take(2);
      await client.do("ACK", pick(first, "message-id"));
      await client.do("UNSUBSCRIBE", { destination: stage.queue });
      return [pick(first, "padded", "subscription", "ack"), await stage.leftInQueue()];
    },
    sees: [{ padded: "x" }, ["b"]],
  },
  {
    name: "1.1 acknowledges by message and subscription",
    async run(stage) {
      const login = { "accept-version": "1.1" };
      const client = await stage.subscriber(stage.queue, { ack: "client" }, login);
      await client.send(stage.queue, ["a", "b"]);
      const [first] = await client.take(2);
      const without = await client.ask("ACK", pick(first, "message-id"));
      await client.do("ACK", pick(first, "message-id", "subscription"));
      await client.disconnect();
      return [without.command, await stage.leftInQueue()];
    },
    sees: ["ERROR", ["b"]],
  },

  {
    name: "A header line without a colon",
    run: (stage) => laterFrame(stage, `SEND\ndestination:${stage.queue}\nreceipt:1\nodd\n\n\0`),
    sees: "ERROR, closed",
    inActiveMq: "RECEIPT, open",
  },
  {
    name: "An escape in a 1.0 header",
    async run(stage) {
      const client = await stage.subscriber(stage.queue, {}, { "accept-version": "1.0" });
      await client.send(stage.queue, ["a"], { path: "d\\cache" });
      return (await client.next()).headers.path;
    },
    sees: "d\\cache",
    inActiveMq: "d:ache",
  },
  {
    name: "A priority, an expiry or a cron pattern that cannot be read",
    run: (stage) =>
      Promise.all(
        [{ priority: "high" }, { expires: "soon" }, { AMQ_SCHEDULED_CRON: "daily" }].map((header) =>
          stage.outcome("SEND", { destination: stage.queue, ...header }),
        ),
      ),
    sees: Array(3).fill("ERROR, open"),
    inActiveMq: Array(3).fill("closed, closed"),
  },
  {
    name: "A message that was sent without content-length",
    async run(stage) {
      await stage.send(stage.queue, ["abc"]);
      return pick(await (await stage.subscriber(stage.queue)).next(), "content-length");
    },
    sees: { "content-length": "3" },
    inActiveMq: {},
  },
  {
    name: "An unknown ack mode, or a subscription id that is in use",
    async run(stage) {
      const client = await stage.subscriber(stage.queue);
      const again = await client.ask("SUBSCRIBE", { id: "s", destination: stage.topic });
      const odd = await client.ask("SUBSCRIBE", { id: "t", destination: stage.topic, ack: "x" });
      return [again.command, odd.command];
    },
    sees: ["ERROR", "ERROR"],
    inActiveMq: ["RECEIPT", "RECEIPT"],
  },
];
