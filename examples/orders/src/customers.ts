// Made-up customers. What each does follows from its number, so a restart can take up the story.

import { setTimeout as sleep } from "node:timers/promises";
import type { Checkout } from "./checkout.ts";
import type { Database } from "./database.ts";

const AT_ONCE = 4;

export async function serveCustomers(
  checkout: Checkout,
  shop: Database,
  count: number,
): Promise<void> {
  let next = 1;
  const serveInTurn = async (): Promise<void> => {
    while (next <= count) await serve(checkout, shop, next++);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, serveInTurn));
}

/** One in four never pays. One in 25 is from a country that the ledger cannot tax. */
async function serve(checkout: Checkout, shop: Database, orderId: number): Promise<void> {
  const country = orderId % 25 === 0 ? "AQ" : (["DE", "FR", "SE"][orderId % 3] ?? "DE");
  const order = { orderId, cents: 500 + ((orderId * 7919) % 20_000), country };
  const has = async (sql: string): Promise<boolean> =>
    (await shop.execute(sql, [orderId])).rows.length > 0;

  for (let tries = 1; ; tries++) {
    // One in 20 is slow enough, at first, for an impatient broker to ask another instance about it.
    const reserveStock = (): Promise<void> => sleep(orderId % 20 === 7 && tries === 1 ? 400 : 10);
    try {
      if (!(await has("SELECT 1 FROM orders WHERE id = ?")))
        await checkout.place(order, reserveStock);
      if (orderId % 4 === 0 || (await has("SELECT 1 FROM payments WHERE order_id = ?"))) return;
      return await checkout.pay(order);
    } catch (error) {
      console.error(`Order ${orderId} will be tried again. ${String(error)}`);
      await sleep(100);
    }
  }
}
