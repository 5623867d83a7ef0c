import { connect } from "@varve/client";
import { startTestServer } from "@varve/server/testing";
import { expect, onTestFinished, test } from "vitest";
import { collect, scratchDirectory } from "../../../tests/support/index.ts";
import { audit } from "../src/audit.ts";
import { Checkout } from "../src/checkout.ts";
import { openDatabase } from "../src/database.ts";
import { orders } from "../src/events.ts";
import { keepLedger } from "../src/ledger.ts";

const order = { orderId: 1, cents: 1000, country: "SE" };
const atOnce = async () => {};
const patiently = { timeout: 20_000 };

async function setUp() {
  const directory = scratchDirectory();
  const server = await startTestServer({ checkBackTimes: 10_000 });
  const varve = await connect(server.address);
  const shop = await openDatabase(directory, "shop");
  const ledger = await openDatabase(directory, "ledger");
  onTestFinished(async () => {
    await varve.close();
    await server.close();
    shop.close();
    ledger.close();
  });
  await keepLedger(varve, ledger).ready();
  return {
    varve,
    shop,
    clock: server.clock,
    books: () => audit(varve, shop, ledger),
    states: async () =>
      (await ledger.execute("SELECT state FROM accounts")).rows.map((r) => r.state),
    /** Holds a transaction up until the broker has asked another instance of its service. */
    slowly: async (instance, startAnother) => {
      await instance.close();
      startAnother();
      const stillOpen = async () => {
        await server.clock.advance("6s");
        return (await varve.transactions.list()).items;
      };
      await expect.poll(stillOpen, patiently).toEqual([]);
    },
  };
}

test("an unpaid order expires after 30 minutes, and a paid one does not", async () => {
  const { varve, shop, clock, states } = await setUp();
  const checkout = new Checkout(varve, shop, "30m");
  await checkout.place(order, atOnce);
  await checkout.place({ ...order, orderId: 2 }, atOnce);
  await checkout.pay(order);

  await clock.advance("29m");
  await expect.poll(states, patiently).toEqual(["paid", "open"]);
  await clock.advance("1m");
  await expect.poll(states, patiently).toEqual(["paid", "expired"]);
  expect((await varve.topics.describe("orders")).offsets[0]?.end).toBe(4);
});

test("the trap: taking a missing row for a rollback leaves an order without its event", async () => {
  const { varve, shop, slowly, books } = await setUp();
  const check = async () =>
    (await shop.execute("SELECT 1 FROM orders")).rows.length > 0 ? "committed" : "rolled-back";
  const startNaive = () => varve.transactions("naive", { check });
  const naive = startNaive();
  const placing = naive.run([orders.message({ type: "placed", ...order })], async () => {
    await slowly(naive, startNaive);
    await shop.execute("INSERT INTO orders VALUES (1, 1000, 'SE')");
  });

  await expect(placing).rejects.toMatchObject({ code: "CLIENT_TRANSACTION_CONFLICT" });
  expect((await books()).faults).toContain("order 1 placed (1000): no event");
});

test("the cure: once check-back has answered, the slow transaction cannot commit", async () => {
  const { varve, shop, slowly, books, states } = await setUp();
  const checkout = new Checkout(varve, shop, "30m");

  const startAnother = () => new Checkout(varve, shop, "30m");
  await expect(checkout.place(order, () => slowly(checkout, startAnother))).rejects.toThrow(
    /UNIQUE/,
  );
  expect(await books()).toMatchObject({ orders: 0, faults: [] });
  expect(await collect(varve.read("orders"))).toEqual([]);

  await startAnother().place(order, atOnce);
  await expect.poll(states, patiently).toEqual(["open"]);
});
