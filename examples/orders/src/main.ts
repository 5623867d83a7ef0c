import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { connect } from "@varve/client";
import { audit } from "./audit.ts";
import { Checkout } from "./checkout.ts";
import { serveCustomers } from "./customers.ts";
import { openDatabase } from "./database.ts";
import { keepLedger } from "./ledger.ts";

const { positionals, values: flags } = parseArgs({
  allowPositionals: true,
  options: {
    server: { type: "string", default: "127.0.0.1:9092" },
    dir: { type: "string", default: fileURLToPath(new URL("../data", import.meta.url)) },
    orders: { type: "string", default: "200" },
    "payment-timeout": { type: "string", default: "30m" },
  },
});
const [role] = positionals;
if (role !== "checkout" && role !== "ledger" && role !== "audit") {
  console.error("Say what to run: checkout, ledger or audit.");
  process.exit(2);
}

const varve = await connect(flags.server, { clientId: role });

if (role === "ledger") {
  const consumer = keepLedger(varve, await openDatabase(flags.dir, "ledger"));
  await consumer.ready();
  console.log("The ledger is running.");
  await Promise.race([consumer.closed, once(process, "SIGINT"), once(process, "SIGTERM")]);
  await consumer.close({ drain: "25s" });
  await varve.close();
} else if (role === "checkout") {
  const shop = await openDatabase(flags.dir, "shop");
  const checkout = new Checkout(varve, shop, flags["payment-timeout"]);
  console.log("The checkout is running.");
  await serveCustomers(checkout, shop, Number(flags.orders));
  // The client stays open: the broker may yet ask about a transaction that an earlier run left.
  console.log("Every customer is served.");
} else {
  const shop = await openDatabase(flags.dir, "shop");
  const result = await audit(varve, shop, await openDatabase(flags.dir, "ledger"));
  console.log(result);
  process.exitCode = result.faults.length === 0 ? 0 : 1;
  await varve.close();
}
