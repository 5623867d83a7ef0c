import { pick, PRIORITIZED, type Scenario, textsOf } from "../stage.ts";

const DURABLE = { "activemq.subscriptionName": "news" };
const ONE_AT_A_TIME = { ack: "client-individual", "activemq.prefetchSize": 1 };

export const DESTINATIONS: Scenario[] = [
  {
    name: "A queue keeps its messages, in order, for the first subscriber",
    async run(stage) {
      await stage.send(stage.queue, ["a", "b", "c"]);
      return [await stage.leftInQueue(), await stage.leftInQueue()];
    },
    sees: [["a", "b", "c"], []],
  },
  {
    name: "A queue's subscribers share its messages",
    async run(stage) {
      const one = await stage.subscriber(stage.queue, ONE_AT_A_TIME);
      const other = await stage.subscriber(stage.queue, ONE_AT_A_TIME);
      await stage.send(stage.queue, ["a", "b"]);
      return textsOf([await one.next(), await other.next()]).sort();
    },
    sees: ["a", "b"],
  },
  {
    name: "A name without a prefix is a queue's",
    async run(stage) {
      await stage.send(stage.queue.replace("/queue/", ""), ["a"]);
      return stage.leftInQueue();
    },
    sees: ["a"],
  },
  {
    name: "A topic's subscribers each get what is sent while they listen",
    async run(stage) {
      await stage.send(stage.topic, ["early"]);
      const [one, other] = [
        await stage.subscriber(stage.topic),
        await stage.subscriber(stage.topic),
      ];
      await stage.send(stage.topic, ["a", "b"]);
      const first = await one.texts(2);
      await one.do("UNSUBSCRIBE", { id: "s" });
      await stage.send(stage.topic, ["c"]);
      return [first, await other.texts(3), textsOf(await stage.arrived(one))];
    },
    sees: [["a", "b"], ["a", "b", "c"], []],
  },
  {
    name: "Each queue of a virtual topic keeps what is sent once it exists",
    async run(stage) {
      const name = stage.topic.replace("/topic/", "VirtualTopic.");
      const [one, other] = [`/queue/Consumer.A.${name}`, `/queue/Consumer.B.${name}`];
      await stage.send(`/topic/${name}`, ["early"]);
      const listening = await stage.subscriber(one);
      await (await stage.subscriber(other)).do("UNSUBSCRIBE", { id: "s" });
      await stage.send(`/topic/${name}`, ["a", "b"]);
      return [await listening.texts(2), await (await stage.subscriber(other)).texts(2)];
    },
    sees: [
      ["a", "b"],
      ["a", "b"],
    ],
  },
  {
    name: "What one selector leaves in a queue stays for the others",
    async run(stage) {
      const large = await stage.subscriber(stage.queue, { selector: "size > 10" });
      const red = await stage.subscriber(stage.queue, { selector: "colour = 'red'" });
      await stage.send(stage.queue, ["neither"], { size: 9 });
      await stage.send(stage.queue, ["red"], { colour: "red" });
      await stage.send(stage.queue, ["large"], { size: 11 });
      return [await large.texts(1), await red.texts(1), await stage.leftInQueue()];
    },
    sees: [["large"], ["red"], ["neither"]],
  },
  {
    name: "A selector knows JMS's names for the headers",
    async run(stage) {
      const selector =
        "JMSCorrelationID = 'c' AND JMSType = 't' AND JMSPriority > 5 AND JMSXGroupID = 'g' AND JMSDeliveryMode = 'PERSISTENT'";
      const client = await stage.subscriber(stage.topic, { selector });
      const all = { "correlation-id": "c", type: "t", priority: 6, JMSXGroupID: "g" };
      for (const name of [...Object.keys(all), "persistent"])
        await stage.send(stage.topic, [name], { ...all, [name]: undefined });
      await stage.send(stage.topic, ["all"], all);
      return client.texts(1);
    },
    sees: ["all"],
  },
  {
    name: "A higher priority goes first, where that is turned on",
    async run(stage) {
      const queue = `/queue/${PRIORITIZED}`;
      for (const priority of [1, undefined, 9])
        await stage.send(queue, [`${priority}`], { priority });
      return (await stage.subscriber(queue)).texts(3);
    },
    sees: ["9", "undefined", "1"],
  },
  {
    name: "A message that has expired is not delivered",
    async run(stage) {
      await stage.send(stage.queue, ["old"], { expires: Date.now() - 1000 });
      await stage.send(stage.queue, ["lasting"], { expires: 0 });
      return stage.leftInQueue();
    },
    sees: ["lasting"],
  },
  {
    name: "A message group keeps its order among competing subscribers",
    async run(stage) {
      const seen: string[] = [];
      const clients = [];
      for (const _ of [1, 2, 3]) clients.push(await stage.subscriber(stage.queue, ONE_AT_A_TIME));
      await stage.send(stage.queue, "123456".split(""), { JMSXGroupID: "g" });
      const work = async (client) => {
        for (let message; (message = await client.next()).command === "MESSAGE";) {
          seen.push(message.text);
          await client.ack(message);
          if (message.text === "6") return;
        }
      };
      await Promise.any(clients.map(work));
      return seen;
    },
    sees: ["1", "2", "3", "4", "5", "6"],
  },
  {
    name: "A delayed message is overtaken, and is not early",
    async run(stage) {
      const client = await stage.subscriber(stage.queue);
      const sentAt = Date.now();
      await client.send(stage.queue, ["later"], { AMQ_SCHEDULED_DELAY: 2000 });
      await client.send(stage.queue, ["now"]);
      return [await client.texts(2), Date.now() - sentAt >= 1000];
    },
    sees: [["now", "later"], true],
  },
  {
    name: "A scheduled message repeats as often as it is told",
    async run(stage) {
      const client = await stage.subscriber(stage.queue);
      const schedule = { AMQ_SCHEDULED_DELAY: 50, AMQ_SCHEDULED_PERIOD: 50 };
      await client.send(stage.queue, ["tick"], { ...schedule, AMQ_SCHEDULED_REPEAT: 2 });
      const ticks = await client.take(3);
      await client.send(stage.queue, ["end"], { AMQ_SCHEDULED_DELAY: 1200 });
      const jobs = new Set(ticks.map(({ headers }) => headers.scheduledJobId));
      return [textsOf(ticks), jobs.size, jobs.has(undefined), await client.textsBefore("end")];
    },
    sees: [["tick", "tick", "tick"], 1, false, []],
  },
  {
    name: "A scheduled message waits for its transaction, and keeps its headers",
    async run(stage) {
      const client = await stage.subscriber(stage.queue);
      const given = {
        transaction: "t",
        AMQ_SCHEDULED_DELAY: 1,
        type: "order",
        priority: 7,
        note: "n",
      };
      for (const outcome of ["ABORT", "COMMIT"]) {
        await client.do("BEGIN", { transaction: "t" });
        await client.send(stage.queue, [outcome], given);
        await client.do(outcome, { transaction: "t" });
      }
      const message = await client.next();
      return [message.text, pick(message, "type", "priority", "note")];
    },
    sees: ["COMMIT", { type: "order", priority: "7", note: "n" }],
  },
  {
    name: "Without a delay the first run waits one period, and repeats alone mean nothing",
    async run(stage) {
      const client = await stage.subscriber(stage.queue);
      await client.send(stage.queue, ["period"], {
        AMQ_SCHEDULED_PERIOD: 60_000,
        AMQ_SCHEDULED_REPEAT: 1,
      });
      await client.send(stage.queue, ["alone"], { AMQ_SCHEDULED_REPEAT: 1 });
      await client.send(stage.queue, ["end"], { AMQ_SCHEDULED_DELAY: 1200 });
      return client.textsBefore("end");
    },
    sees: ["alone"],
  },
  {
    name: "A delay of 0 still repeats",
    async run(stage) {
      const client = await stage.subscriber(stage.queue);
      await client.send(stage.queue, ["tick"], { AMQ_SCHEDULED_DELAY: 0, AMQ_SCHEDULED_REPEAT: 1 });
      return client.texts(2);
    },
    sees: ["tick", "tick"],
  },
  {
    name: "A cron pattern is taken",
    run: (stage) =>
      stage.outcome("SEND", { destination: stage.queue, AMQ_SCHEDULED_CRON: "0 6 1 1 *" }),
    sees: "RECEIPT, open",
  },
  {
    name: "A temporary queue keeps a reply that comes before its subscription",
    async run(stage) {
      const [asker, server] = [await stage.connect(), await stage.subscriber(stage.queue)];
      await asker.send(stage.queue, ["question"], { "reply-to": "/temp-queue/r" });
      await server.send((await server.next()).headers["reply-to"], ["answer"]);
      await asker.subscribe("/temp-queue/r");
      return asker.texts(1);
    },
    sees: ["answer"],
  },
  {
    name: "A durable subscription keeps what is sent while its client is away",
    async run(stage) {
      const login = { "client-id": stage.name };
      await stage.send(stage.topic, ["early"]);
      await (await stage.subscriber(stage.topic, DURABLE, login)).disconnect();
      await stage.send(stage.topic, ["a", "b"]);
      return (await stage.subscriber(stage.topic, DURABLE, login)).texts(2);
    },
    sees: ["a", "b"],
  },
  {
    name: "A durable subscription is deleted by its name, once it is not in use",
    async run(stage) {
      const client = await stage.subscriber(stage.topic, DURABLE, { "client-id": stage.name });
      const remove = async () => (await client.ask("UNSUBSCRIBE", { id: "s", ...DURABLE })).command;
      const inUse = await remove();
      await client.do("UNSUBSCRIBE", { id: "s" });
      await stage.send(stage.topic, ["lost"]);
      const answers = [inUse, await remove(), await remove()];
      await client.subscribe(stage.topic, DURABLE);
      await stage.send(stage.topic, ["new"]);
      return [...answers, await client.texts(1)];
    },
    sees: ["ERROR", "RECEIPT", "ERROR", ["new"]],
  },
  {
    name: "Another selector starts a durable subscription anew",
    async run(stage) {
      const client = await stage.subscriber(stage.topic, DURABLE, { "client-id": stage.name });
      await client.do("UNSUBSCRIBE", { id: "s" });
      await stage.send(stage.topic, ["old"], { n: 1 });
      await client.subscribe(stage.topic, { ...DURABLE, selector: "n = 1" });
      await stage.send(stage.topic, ["other"], { n: 2 });
      await stage.send(stage.topic, ["new"], { n: 1 });
      return client.texts(1);
    },
    sees: ["new"],
  },
  {
    name: "A client id is one connection's, and a queue has no durable subscriptions",
    async run(stage) {
      const login = { "client-id": stage.name };
      const client = await stage.connect(login);
      const second = await (await stage.open()).hello(login);
      const durable = await client.ask("SUBSCRIBE", {
        id: "s",
        destination: stage.queue,
        ...DURABLE,
      });
      return [second.command, durable.command];
    },
    sees: ["ERROR", "ERROR"],
  },
  ...["queue", "topic"].map((kind): Scenario => ({
    name: `A reply comes by a temporary ${kind}, which goes with its connection`,
    async run(stage) {
      const asker = await stage.subscriber(`/temp-${kind}/replies`);
      const namesake = await stage.subscriber(`/temp-${kind}/replies`);
      const server = await stage.subscriber(stage.queue);
      await asker.send(stage.queue, ["question"], { "reply-to": `/temp-${kind}/replies` });
      const destination = (await server.next()).headers["reply-to"];
      await server.send(destination, ["answer"], { "reply-to": destination });
      const reply = await asker.next();
      const stolen = await server.ask("SUBSCRIBE", { id: "t", destination });
      await asker.disconnect();
      return {
        remote: destination.startsWith(`/remote-temp-${kind}/`),
        reply: [reply.text, pick(reply, "destination", "reply-to")],
        namesake: await stage.arrived(namesake),
        stolen: stolen.command,
        late: await stage.after(server, await server.ask("SEND", { destination })),
      };
    },
    sees: {
      remote: true,
      reply: [
        "answer",
        { destination: `/temp-${kind}/replies`, "reply-to": `/temp-${kind}/replies` },
      ],
      namesake: [],
      stolen: "ERROR",
      late: "ERROR, open",
    },
  })),

  {
    name: "A queue and a topic of the same name",
    async run(stage) {
      await stage.send(stage.queue.replace("/queue/", "/topic/"), ["to the topic"]);
      return stage.leftInQueue();
    },
    sees: ["to the topic"],
    inActiveMq: [],
  },
  {
    name: "Wildcards, lists of destinations, and names with other characters",
    run: (stage) =>
      Promise.all([
        stage.outcome("SUBSCRIBE", { id: "s", destination: `${stage.topic}.>` }),
        stage.outcome("SEND", { destination: `${stage.queue},${stage.topic}` }),
        stage.outcome("SEND", { destination: `${stage.queue}/a b` }),
      ]),
    sees: Array(3).fill("ERROR, open"),
    inActiveMq: Array(3).fill("RECEIPT, open"),
  },
  {
    name: "A message group's next message, before the last is acknowledged",
    async run(stage) {
      await stage.send(stage.queue, ["1", "2"], { JMSXGroupID: "g" });
      await stage.send(stage.queue, ["end"]);
      return (await stage.subscriber(stage.queue, { ack: "client" })).textsBefore("end");
    },
    sees: ["1"],
    inActiveMq: ["1", "2"],
  },
  {
    name: "A message group's next message, behind one that no selector takes",
    async run(stage) {
      const client = await stage.subscriber(stage.queue, { selector: "n > 1" });
      for (const n of [1, 2]) await client.send(stage.queue, [`${n}`], { JMSXGroupID: "g", n });
      await client.send(stage.queue, ["end"], { n: 3 });
      return client.textsBefore("end");
    },
    sees: [],
    inActiveMq: ["2"],
  },
  {
    name: "The JMSXGroupID of a delivered message",
    async run(stage) {
      await stage.send(stage.queue, ["a"], { JMSXGroupID: "g" });
      return pick(await (await stage.subscriber(stage.queue)).next(), "JMSXGroupID");
    },
    sees: { JMSXGroupID: "g" },
    inActiveMq: {},
  },
  {
    name: "Browsing, exclusive consumers and noLocal",
    run: (stage) =>
      Promise.all(
        ["browser", "activemq.exclusive", "activemq.noLocal"].map((name) =>
          stage.outcome("SUBSCRIBE", { id: "s", destination: stage.queue, [name]: "true" }),
        ),
      ),
    sees: Array(3).fill("ERROR, open"),
    inActiveMq: Array(3).fill("RECEIPT, open"),
  },
  {
    name: "A durable subscription without a client id",
    run: (stage) => stage.outcome("SUBSCRIBE", { id: "s", destination: stage.topic, ...DURABLE }),
    sees: "ERROR, open",
    inActiveMq: "RECEIPT, open",
  },
  {
    name: "A durable subscription's name, used on another topic",
    async run(stage) {
      const client = await stage.connect({ "client-id": stage.name });
      for (const topic of [stage.topic, `${stage.topic}.other`]) {
        await client.subscribe(topic, DURABLE);
        await client.do("UNSUBSCRIBE", { id: "s" });
      }
      await stage.send(stage.topic, ["meanwhile"]);
      await client.subscribe(stage.topic, DURABLE);
      await stage.send(stage.topic, ["end"]);
      return client.textsBefore("end");
    },
    sees: ["meanwhile"],
    inActiveMq: [],
  },
  {
    name: "A cron pattern with a delay, a period or repeats",
    run: (stage) =>
      stage.outcome("SEND", {
        destination: stage.queue,
        AMQ_SCHEDULED_CRON: "0 6 * * *",
        AMQ_SCHEDULED_DELAY: 1000,
      }),
    sees: "ERROR, open",
    inActiveMq: "RECEIPT, open",
  },
];
