import { join } from "node:path";
import { connect } from "@varve/client";
import { expect, test } from "vitest";
import { scratchDirectory } from "../support/index.ts";
import { DatabaseBroker } from "../support/standby.ts";
import { mainText, openPage, panel, soon, withChromium } from "./browser.ts";

withChromium();

test("a standby's Storage says that it stands by, and shows the database once it leads", async () => {
  const url = `file:${join(scratchDirectory(), "varve.db")}`;
  const leader = await DatabaseBroker.start(url);
  const standby = await DatabaseBroker.start(url);
  const page = await openPage(`${standby.url}/storage`);
  await soon(() => mainText(page)).toContain("This broker is standing by");

  leader.signal("SIGTERM");
  await standby.until("ready");
  await using client = await connect(standby.address);
  await client.send("orders", "x".repeat(5000));
  await soon(() => panel(page, "SQLite").textContent()).toMatch(/in epoch 2.*Sync latency/);
  await soon(() => mainText(page)).toContain(`1 topic and 1 partition in ${url}`);
  expect(await mainText(page)).not.toContain("Writing has stopped");
});
