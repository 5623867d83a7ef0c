import { randomInt } from "node:crypto";
import type { Broker, OutgoingMessage } from "@varve/broker";
import type { Loops } from "./loops.ts";
import * as shop from "./shop.ts";

const MINUTE_MS = 60_000;
const FIRST_ORDER = 8600;
const FIRST_LIVE_ORDER = 8900;
const PAST_MS = 20 * MINUTE_MS;

/** What happened before the visitor came. */
export async function sendThePast(broker: Broker): Promise<void> {
  const ids = Array.from({ length: FIRST_LIVE_ORDER - FIRST_ORDER }, (_, at) => FIRST_ORDER + at);
  const began = Date.now() - PAST_MS;
  const then = (id: number, message: OutgoingMessage, laterMs = 0): OutgoingMessage => ({
    ...message,
    timestamp: began + Math.floor(((id - FIRST_ORDER) * (PAST_MS - 5000)) / ids.length) + laterMs,
  });
  for (let at = 0; at < ids.length; at += 10) {
    const some = ids.slice(at, at + 10);
    const events = some.flatMap((id) => [
      then(id, shop.orderEvent(id, "placed")),
      then(id, shop.orderEvent(id, "confirmed"), 1500),
    ]);
    await Promise.all([
      broker.send("orders", events),
      broker.send(
        "payments",
        some.map((id) => then(id, shop.payment(id), 900)),
      ),
      broker.send(
        "emails",
        some.map((id) => then(id, shop.email(id, "receipt"), 2000)),
      ),
      broker.send("clicks", shop.several(700, shop.click)),
      broker.send("debug-logs", shop.several(400, shop.debugLog)),
      broker.send("stock", shop.several(5, shop.stockLevel)),
    ]);
  }

  const order = shop.STUCK_ORDER;
  await broker.send("emails", [
    { ...shop.email(order, "payment-problem"), delayMs: 1000 },
    { ...shop.email(order, "review"), delayMs: 48 * 60 * MINUTE_MS, timerId: `review-${order}` },
    { value: '{"template":"daily-sales"}', cron: "0 6 * * *", timerId: "daily-sales" },
  ]);
  await broker.send("stock", [{ ...shop.stockLevel(), everyMs: 30_000, timerId: "stocktake" }]);
  // Its producer never says how these ended.
  for (const id of [order, 8790]) {
    const messages = [{ topic: "shipments", ...shop.shipment(id) }];
    await broker.transactions.prepare("warehouse", `pick-${id}`, { messages });
  }
}

export function startProducers(broker: Broker, loops: Loops): void {
  let nextOrder = FIRST_LIVE_ORDER;
  for (let till = 0; till < 3; till++) {
    loops.repeat(400, () => checkOut(broker, loops, nextOrder++));
  }
  loops.repeat(100, () => broker.send("clicks", shop.several(randomInt(10, busy(40)), shop.click)));
  loops.repeat(250, () => broker.send("debug-logs", shop.several(busy(24), shop.debugLog)));
  loops.repeat(700, () => broker.send("stock", [shop.stockLevel()]));
  loops.repeat(0, () =>
    broker.transactions.checks("warehouse", { maxWaitMs: MINUTE_MS, signal: loops.signal }),
  );
}

/** An order and its expiry in one transaction. Paying cancels the expiry. */
async function checkOut(broker: Broker, loops: Loops, id: number): Promise<void> {
  const expiry = { ...shop.orderEvent(id, "expired"), delayMs: 3 * MINUTE_MS, timerId: `${id}` };
  const messages = [shop.orderEvent(id, "placed"), expiry].map((one) => ({
    topic: "orders",
    ...one,
  }));
  await broker.transactions.prepare("checkout", `order-${id}`, { messages });
  await loops.pause(randomInt(50, 600));
  if (id % 29 === 0) return broker.transactions.rollBack("checkout", `order-${id}`);
  await broker.transactions.commit("checkout", `order-${id}`);
  if (id % 5 === 0) return;

  await broker.send("payments", [shop.payment(id)]);
  await broker.timers.cancel("orders", `${id}`);
  await broker.send("orders", [shop.orderEvent(id, "confirmed")]);
  await broker.send("emails", [shop.email(id, "receipt")]);
  await broker.send("shipments", [{ ...shop.shipment(id), delayMs: 20_000 }]);
}

/** Swells and ebbs around `usual`, so that the charts have a shape. */
function busy(usual: number): number {
  const wave = Math.sin(Date.now() / 17_000) + Math.sin(Date.now() / 5300) / 2;
  return Math.round(usual * (1 + wave / 3));
}
