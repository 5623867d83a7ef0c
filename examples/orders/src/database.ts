import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Client, createClient } from "@libsql/client";

export type Database = Client;

/** Each service has a database of its own. Only events pass between them. */
const TABLES = {
  shop: `
    CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, cents INTEGER, country TEXT);
    CREATE TABLE IF NOT EXISTS payments (order_id INTEGER PRIMARY KEY, cents INTEGER);
    CREATE TABLE IF NOT EXISTS outcomes (transaction_id TEXT PRIMARY KEY, outcome TEXT);`,
  ledger: `
    CREATE TABLE IF NOT EXISTS accounts (order_id INTEGER PRIMARY KEY, state TEXT, tax INTEGER);
    CREATE TABLE IF NOT EXISTS entries (
      message_id TEXT PRIMARY KEY, order_id INTEGER, type TEXT, cents INTEGER
    );`,
};

export async function openDatabase(
  directory: string,
  name: keyof typeof TABLES,
): Promise<Database> {
  mkdirSync(directory, { recursive: true });
  const url = pathToFileURL(join(directory, `${name}.db`)).href;
  const database = createClient({ url, timeout: 5000 });
  await database.executeMultiple(`PRAGMA journal_mode = WAL; ${TABLES[name]}`);
  return database;
}
