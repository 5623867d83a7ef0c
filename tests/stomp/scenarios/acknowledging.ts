import type { Client } from "../client.ts";
import { type Scenario, type Stage, textsOf } from "../stage.ts";

const T = { transaction: "t" };

/** A client that has been given a, b and c. */
async function holding(stage: Stage, ack: string) {
  await stage.send(stage.queue, ["a", "b", "c"]);
  const client = await stage.subscriber(stage.queue, { ack });
  const [a, b, c] = await client.take(3);
  return { client, a, b, c };
}

async function leftAfter(stage: Stage, client: Client) {
  await client.disconnect();
  return stage.leftInQueue();
}

export const ACKNOWLEDGING: Scenario[] = [
  {
    name: "With auto, delivery acknowledges",
    run: async (stage) => leftAfter(stage, (await holding(stage, "auto")).client),
    sees: [],
  },
  {
    name: "With client, an ACK covers the messages before it",
    async run(stage) {
      const { client, a, b } = await holding(stage, "client");
      await client.ack(b);
      const again = await client.ask("ACK", { id: a.headers.ack });
      return [again.command, await leftAfter(stage, client)];
    },
    sees: ["ERROR", ["c"]],
  },
  {
    name: "With client-individual, it covers one",
    async run(stage) {
      const { client, b } = await holding(stage, "client-individual");
      await client.ack(b);
      return leftAfter(stage, client);
    },
    sees: ["a", "c"],
  },
  ...["client", "client-individual"].map((ack): Scenario => ({
    name: `With ${ack}, a NACK takes one message out of the queue`,
    async run(stage) {
      const { client, b } = await holding(stage, ack);
      await client.do("NACK", { id: b.headers.ack });
      return leftAfter(stage, client);
    },
    sees: ["a", "c"],
  })),
  {
    name: "What is left unacknowledged comes again at once, in order, and says so",
    async run(stage) {
      let { client } = await holding(stage, "client");
      const seen = [];
      for (const leave of [
        () => client.disconnect(),
        () => client.do("UNSUBSCRIBE", { id: "s" }),
        async () => void client.socket.destroy(),
      ]) {
        await leave();
        client = await stage.subscriber(stage.queue, { ack: "client" });
        seen.push((await client.take(3)).map(({ text, headers }) => text + headers.redelivered));
      }
      return seen;
    },
    sees: Array(3).fill(["atrue", "btrue", "ctrue"]),
  },
  {
    name: "A topic's subscriber answers too, and only a durable one gets again what it left",
    async run(stage) {
      const terms = [
        { ack: "client-individual" },
        { ack: "client-individual", "activemq.subscriptionName": "n" },
      ];
      const seen = [];
      for (const headers of terms) {
        const client = await stage.subscriber(stage.topic, headers, { "client-id": stage.name });
        await client.send(stage.topic, ["a", "b", "c"]);
        const [a, b] = await client.take(3);
        await client.ack(a);
        await client.do("NACK", { id: b.headers.ack });
        await client.do("UNSUBSCRIBE", { id: "s" });
        await client.subscribe(stage.topic, headers);
        await client.send(stage.topic, ["end"]);
        seen.push(await client.textsBefore("end"));
        await client.disconnect();
      }
      return seen;
    },
    sees: [[], ["c"]],
  },
  {
    name: "No more than the prefetch is unacknowledged",
    async run(stage) {
      await stage.send(stage.queue, "abcde".split(""));
      const terms = { ack: "client-individual", "activemq.prefetchSize": 2 };
      const client = await stage.subscriber(stage.queue, terms);
      const first = [...(await client.take(2)), ...(await stage.arrived(client))];
      await client.ack(first[0]);
      return [first, [await client.next(), ...(await stage.arrived(client))]].map(textsOf);
    },
    sees: [["a", "b"], ["c"]],
  },
  {
    name: "A transaction's messages appear at COMMIT, and not after ABORT or a disconnect",
    async run(stage) {
      const client = await stage.connect();
      for (const transaction of ["committed", "aborted", "abandoned"]) {
        await client.do("BEGIN", { transaction });
        await client.send(stage.queue, [`${transaction} 1`, `${transaction} 2`], { transaction });
      }
      const twice = await client.ask("BEGIN", { transaction: "aborted" });
      const before = await stage.leftInQueue();
      await client.do("ABORT", { transaction: "aborted" });
      await client.do("COMMIT", { transaction: "committed" });
      return [twice.command, before, await leftAfter(stage, client)];
    },
    sees: ["ERROR", [], ["committed 1", "committed 2"]],
  },
  {
    name: "COMMIT sends and acknowledges together",
    async run(stage) {
      const listener = await stage.subscriber(stage.topic);
      const { client, b } = await holding(stage, "client");
      await client.do("BEGIN", T);
      await client.ack(b, T);
      await client.send(stage.topic, ["done"], T);
      await client.do("COMMIT", T);
      return [await listener.texts(1), await leftAfter(stage, client)];
    },
    sees: [["done"], ["c"]],
  },
  {
    name: "ABORT leaves a message with its client, unacknowledged",
    async run(stage) {
      const { client, a, b } = await holding(stage, "client-individual");
      await client.do("BEGIN", T);
      for (const message of [a, b]) await client.ack(message, T);
      await client.do("ABORT", T);
      const resent = await stage.arrived(client);
      await client.ack(b);
      return [resent, await leftAfter(stage, client)];
    },
    sees: [[], ["a", "c"]],
  },
  {
    name: "An ACK in a transaction makes room in the prefetch, and a NACK there is refused",
    async run(stage) {
      await stage.send(stage.queue, ["a", "b"]);
      const terms = { ack: "client-individual", "activemq.prefetchSize": 1 };
      const client = await stage.subscriber(stage.queue, terms);
      await client.do("BEGIN", T);
      await client.ack(await client.next(), T);
      const { text, headers } = await client.next();
      return [text, (await client.ask("NACK", { id: headers.ack, ...T })).command];
    },
    sees: ["b", "ERROR"],
  },

  {
    name: "Where a NACKed message goes",
    async run(stage) {
      await stage.send(stage.queue, ["a"], { scenario: stage.name });
      const client = await stage.subscriber(stage.queue, { ack: "client" });
      await client.do("NACK", { id: (await client.next()).headers.ack });
      await stage.send("/queue/ActiveMQ.DLQ", ["end"], { scenario: stage.name });
      const selector = `scenario = '${stage.name}'`;
      return (await stage.subscriber("/queue/ActiveMQ.DLQ", { selector })).textsBefore("end");
    },
    sees: [],
    inActiveMq: ["a"],
  },
  {
    name: "COMMIT after a frame of the transaction was refused",
    async run(stage) {
      const client = await stage.connect();
      await client.do("BEGIN", T);
      await client.send(stage.queue, ["half"], T);
      await client.ask("SEND", T);
      return [(await client.ask("COMMIT", T)).command, await stage.leftInQueue()];
    },
    sees: ["ERROR", []],
    inActiveMq: ["RECEIPT", ["half"]],
  },
  {
    name: "A transaction of over 1,000 messages",
    async run(stage) {
      const client = await stage.connect();
      await client.do("BEGIN", T);
      for (let count = 0; count < 1000; count++)
        client.write("SEND", { destination: stage.topic, ...T });
      return (await client.ask("SEND", { destination: stage.topic, ...T })).command;
    },
    sees: "ERROR",
    inActiveMq: "RECEIPT",
  },
  {
    name: "COMMIT of an ACK whose subscription has ended",
    async run(stage) {
      const { client, c } = await holding(stage, "client");
      await client.do("BEGIN", T);
      await client.ack(c, T);
      await client.do("UNSUBSCRIBE", { id: "s" });
      return (await client.ask("COMMIT", T)).command;
    },
    sees: "ERROR",
    inActiveMq: "RECEIPT",
  },
];
