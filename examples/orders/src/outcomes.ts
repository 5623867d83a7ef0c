// The broker asks what became of a transaction, and "no such row" is no answer: the transaction
// may be slow, and about to commit. So both sides write a row under one primary key, and whichever
// comes first decides.

import type { InStatement } from "@libsql/client";
import type { Database } from "./database.ts";

/** Commits the change, unless check-back has already called this transaction off. */
export async function commitAs(shop: Database, id: string, change: InStatement): Promise<void> {
  const claim = { sql: "INSERT INTO outcomes VALUES (?, 'committed')", args: [id] };
  await shop.batch([claim, change], "write");
}

/** An answer that stays true: if the transaction has not committed, now it never can. */
export async function outcomeOf(shop: Database, id: string): Promise<"committed" | "rolled-back"> {
  await shop.execute("INSERT INTO outcomes VALUES (?, 'rolled-back') ON CONFLICT DO NOTHING", [id]);
  const { rows } = await shop.execute("SELECT outcome FROM outcomes WHERE transaction_id = ?", [
    id,
  ]);
  return rows[0]?.["outcome"] === "committed" ? "committed" : "rolled-back";
}
