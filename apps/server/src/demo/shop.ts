// What a small web shop sends. Everything here is made up.

import { randomInt, randomUUID } from "node:crypto";
import type { Broker, OutgoingMessage } from "@varve/broker";

const MINUTE_MS = 60_000;
const MIB = 1024 * 1024;
/** The order that someone asks about. Billing cannot charge it, for ever. */
export const STUCK_ORDER = 8812;

const PRODUCTS = ["kettle", "teapot", "mug", "grinder", "scales", "filter", "flask", "tray"];
const PAGES = ["/", "/search", "/basket", "/checkout", ...PRODUCTS.map((name) => `/shop/${name}`)];
const COUNTRIES = ["SE", "DE", "FR", "GB", "NL", "FI", "PL", "ES"];

const atMost = (mib: number): Record<string, string> => ({ "retention.bytes": `${mib * MIB}` });

/** Each is limited in size, so the demo can run for days. */
const TOPICS = {
  orders: { partitions: 4, config: atMost(4) },
  payments: { partitions: 2, config: { ...atMost(4), "index.header": "order" } },
  shipments: { partitions: 2, config: atMost(2) },
  emails: { partitions: 1, config: { ...atMost(2), "priority.enabled": "true" } },
  clicks: { partitions: 6, config: { ...atMost(2), "retention.ms": `${5 * MINUTE_MS}` } },
  stock: { partitions: 1, config: { "cleanup.policy": "compact" } },
  // The one that fills the disk.
  "debug-logs": { partitions: 1, config: { ...atMost(160), "index.keys": "false" } },
};

export async function createTopics({ topics }: Broker): Promise<void> {
  for (const [name, options] of Object.entries(TOPICS)) await topics.create(name, options);
}

export function oneOf<Item>(items: readonly Item[]): Item {
  return items[randomInt(items.length)] as Item;
}

export function several<Item>(count: number, make: () => Item): Item[] {
  return Array.from({ length: count }, make);
}

export function orderEvent(orderId: number, type: string): OutgoingMessage {
  const country = COUNTRIES[orderId % COUNTRIES.length] as string;
  const currency = orderId === STUCK_ORDER ? "XTS" : "EUR";
  const total = { cents: 900 + ((orderId * 7919) % 24_000), currency };
  const items = [{ sku: PRODUCTS[orderId % PRODUCTS.length], quantity: 1 + (orderId % 3) }];
  const value = JSON.stringify({ type, orderId, customer: `c-${orderId % 977}`, items, total });
  return { key: `${orderId}`, value, tag: type, headers: { country, cents: `${total.cents}` } };
}

export function payment(orderId: number): OutgoingMessage {
  const id = randomUUID();
  const value = JSON.stringify({ id, orderId, method: oneOf(["card", "card", "transfer"]) });
  return { key: id, value, headers: { order: `${orderId}` } };
}

export function shipment(orderId: number): OutgoingMessage {
  const value = JSON.stringify({ orderId, carrier: oneOf(["post", "courier"]) });
  return { key: `${orderId}`, value };
}

export function email(orderId: number, template: string): OutgoingMessage {
  const value = JSON.stringify({ to: `c-${orderId % 977}@example.com`, template, orderId });
  return { key: `${orderId}`, value, tag: template, priority: template === "receipt" ? 7 : 3 };
}

export function click(): { key: string; value: string } {
  const key = `visit-${randomInt(5000)}`;
  return { key, value: JSON.stringify({ visit: key, page: oneOf(PAGES), ms: randomInt(40, 900) }) };
}

export function stockLevel(): OutgoingMessage {
  const key = oneOf(PRODUCTS);
  return { key, value: JSON.stringify({ sku: key, inStock: randomInt(300) }) };
}

export function debugLog(): OutgoingMessage {
  const line = (): string =>
    `DEBUG ${oneOf(["cart", "pricing", "search"])} trace=${randomUUID()} GET ${oneOf(PAGES)} took ${randomInt(90)} ms`;
  return { value: several(24, line).join("\n") };
}
