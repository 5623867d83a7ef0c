// A small shop with something wrong in it, for the pages to show.

import type { Broker } from "@varve/broker";

export const POISON = "TypeError: cannot read the currency of undefined";

/** Fails the next messages of a group once each. They are due again after `delayMs`. */
export async function fail(
  broker: Broker,
  group: string,
  count: number,
  answer: object,
  topic = "orders",
) {
  await using member = await broker.subscriptions.join(topic, group);
  const deliveries = await member.receive({ maxMessages: count, maxWaitMs: 5000 });
  await broker.subscriptions.settle(
    deliveries.map((each) => ({ ...each, outcome: "retry", ...answer })),
  );
}

/** Acknowledges what a group can have now, and gives the values. */
export async function drain(broker: Broker, group: string, topic = "orders") {
  await using member = await broker.subscriptions.join(topic, group);
  const values: string[] = [];
  for (let got = await member.receive(); got.length > 0; got = await member.receive()) {
    await broker.subscriptions.settle(got.map((each) => ({ ...each, outcome: "acknowledge" })));
    values.push(...got.map(({ value }) => String(value)));
  }
  return values;
}

/** Order 8812 is the second of 40. `shipping` has had them all; `billing` is stuck on it. */
export async function openShop(broker: Broker) {
  const orders = Array.from({ length: 40 }, (_, at) => String(8811 + at));
  await broker.send(
    "orders",
    orders.map((key) => ({ key, value: `{"order":${key}}`, headers: { source: "web" } })),
  );
  await broker.send("payments", [{ key: "8812", value: '{"paid":true}' }]);
  await drain(broker, "shipping");

  await broker.subscriptions.ensure("orders", "billing", { ordered: "partition" });
  await fail(broker, "billing", 1, { outcome: "acknowledge" });
  for (const delayMs of [0, 0, 3_600_000])
    await fail(broker, "billing", 1, { error: POISON, delayMs });

  await fail(broker, "mail", 3, { outcome: "reject", error: "No such mailbox" });
  await fail(broker, "mail", 2, { outcome: "reject", error: "Quota exceeded" });
  await broker.groups.commit("archive", [{ topic: "orders", partition: 0, offset: 10 }]);

  await broker.send("reminders", [
    { key: "8812", value: "Rate your order", delayMs: 3_600_000, timerId: "rate-8812" },
  ]);
  await broker.transactions.prepare("checkout", "refund-8812", {
    messages: [{ topic: "payments", key: "8812", value: '{"refund":true}' }],
  });
}

export async function valuesIn(broker: Broker, topic: string) {
  const values: string[] = [];
  for await (const { value } of broker.read(topic)) values.push(String(value));
  return values;
}
