import type { Client } from "@varve/client";
import type { Database } from "./database.ts";
import { type OrderEvent, orders } from "./events.ts";

export interface Audit {
  readonly orders: number;
  readonly takenCents: number;
  readonly bookedCents: number;
  readonly parkedCents: number;
  /** Empty when the books balance. While events are on their way, it names their orders. */
  readonly faults: readonly string[];
}

interface Entry {
  readonly orderId: number;
  readonly type: OrderEvent["type"];
  readonly cents: number;
}

/** Checks that each of the shop's rows has exactly one event, booked or parked, and no event lacks its row. */
export async function audit(varve: Client, shop: Database, ledger: Database): Promise<Audit> {
  const rows = await entries(
    shop,
    `SELECT id AS orderId, 'placed' AS type, cents FROM orders
     UNION ALL SELECT order_id, 'paid', cents FROM payments
     UNION ALL SELECT id, 'expired', 0 FROM orders WHERE id NOT IN (SELECT order_id FROM payments)`,
  );
  const booked = await entries(ledger, "SELECT order_id AS orderId, type, cents FROM entries");
  const parked = await deadLetters(varve);

  const surplus = new Map<string, number>();
  const add = ({ orderId, type, cents }: Entry, count: number): void => {
    const name = `order ${orderId} ${type} (${cents})`;
    surplus.set(name, (surplus.get(name) ?? 0) + count);
  };
  const paid = new Set(rows.filter(({ type }) => type === "paid").map(({ orderId }) => orderId));
  for (const row of rows) add(row, -1);
  for (const event of [...booked, ...parked]) {
    // A paid order's timer may have fired before it was cancelled.
    if (event.type !== "expired" || !paid.has(event.orderId)) add(event, 1);
  }

  return {
    orders: rows.filter(({ type }) => type === "placed").length,
    takenCents: payments(rows),
    bookedCents: payments(booked),
    parkedCents: payments(parked),
    faults: [...surplus]
      .filter(([, count]) => count !== 0)
      .map(([name, count]) => `${name}: ${count < 0 ? "no event" : "an event too many"}`),
  };
}

async function entries(database: Database, sql: string): Promise<Entry[]> {
  return (await database.execute(sql)).rows as unknown as Entry[];
}

async function deadLetters(varve: Client): Promise<Entry[]> {
  const parked: Entry[] = [];
  let cursor: string | undefined;
  do {
    const page = await varve.groups.deadLetters(orders, "ledger", { cursor });
    parked.push(...page.items.map(({ value }) => ({ cents: 0, ...orders.decode(value) })));
    cursor = page.cursor;
  } while (cursor !== undefined);
  return parked;
}

function payments(all: readonly Entry[]): number {
  return all.reduce((sum, { type, cents }) => sum + (type === "paid" ? cents : 0), 0);
}
