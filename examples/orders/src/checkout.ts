import type { Client, Transactor } from "@varve/client";
import type { Database } from "./database.ts";
import { orders } from "./events.ts";
import { commitAs, outcomeOf } from "./outcomes.ts";

export interface Order {
  readonly orderId: number;
  readonly cents: number;
  readonly country: string;
}

/** Takes orders and payments. Each row and its event appear together, or neither does. */
export class Checkout {
  readonly #varve: Client;
  readonly #shop: Database;
  readonly #paymentTimeout: string;
  readonly #transactions: Transactor;

  constructor(varve: Client, shop: Database, paymentTimeout: string) {
    this.#varve = varve;
    this.#shop = shop;
    this.#paymentTimeout = paymentTimeout;
    this.#transactions = varve.transactions("checkout", { check: (id) => outcomeOf(shop, id) });
  }

  /** `reserveStock` stands for whatever can make a database transaction slow. */
  async place(order: Order, reserveStock: () => Promise<unknown>): Promise<void> {
    const { orderId, cents, country } = order;
    const timer = { delay: this.#paymentTimeout, timerId: `${orderId}` };
    const insert = { sql: "INSERT INTO orders VALUES (?, ?, ?)", args: [orderId, cents, country] };
    await this.#transactions.run(
      [
        orders.message({ type: "placed", orderId, cents, country }),
        orders.message({ type: "expired", orderId }, timer),
      ],
      async (id) => {
        await reserveStock();
        await commitAs(this.#shop, id, insert);
      },
    );
  }

  async pay({ orderId, cents }: Order): Promise<void> {
    const insert = { sql: "INSERT INTO payments VALUES (?, ?)", args: [orderId, cents] };
    await this.#transactions.run([orders.message({ type: "paid", orderId, cents })], (id) =>
      commitAs(this.#shop, id, insert),
    );
    // After a crash just here the timer still fires, and the ledger knows that it came too late.
    await this.#varve.cancel(orders, `${orderId}`);
  }

  /** Leaves the broker's questions to the other instances. */
  close(): Promise<void> {
    return this.#transactions.close();
  }
}
