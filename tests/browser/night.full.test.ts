// At 3 a.m. the disk is filling, a consumer is stuck, and someone asks where order 8812 went.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  confirm,
  firstColumn,
  follow,
  mainText,
  openPage,
  panel,
  press,
  row,
  search,
  serve,
  soon,
  withChromium,
} from "./browser.ts";
import { POISON, drain, openShop } from "./shop.ts";

withChromium();

const LOG_LINE = [{ value: Buffer.alloc(32 * 1024) }];

test("an operator answers all three from the overview, and fixes the first two", async () => {
  // The engine whose room a test can really use up.
  const { broker, url } = await serve({ engine: "memory", memoryLimit: "4MiB" });
  await openShop(broker);
  const used = () => broker.stats().engine.usedBytes / broker.stats().engine.limitBytes;
  while (used() < 0.93) await broker.send("debug-logs", LOG_LINE);
  const page = await openPage(url);
  const attention = panel(page, "Needs attention");

  await follow(attention, "See what fills it");
  const largest = panel(page, "Largest topics");
  await soon(async () => (await firstColumn(largest))[0]).toBe("debug-logs");
  await press(largest, "Retention of debug-logs");
  await confirm(page, "Apply now", { "Keep at most": "256KiB" });
  expect(used()).toBeLessThan(0.2);
  expect(broker.offsets("orders", 0)).toEqual({ start: 0, end: 40 });

  await search(page, "8812");
  const story = panel(page, "orders 0:1").getByRole("listitem");
  await soon(() => story.allTextContents()).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^StoredAt .* in orders, partition 0, offset 1\./),
      expect.stringMatching(/^shippingFinished/),
      expect.stringMatching(new RegExp(`^billingRetrying3 attempts failed.*${POISON}`)),
      expect.stringMatching(/^mailDead.*No such mailbox/),
      expect.stringMatching(/^archiveFinished/),
    ]),
  );
  expect(await row(panel(page, "Not finished"), "orders").allTextContents()).toEqual([
    "orders 0:1mailDeadNo such mailbox",
    `orders 0:1billingRetrying${POISON}`,
  ]);
  expect(await panel(page, "payments 0:0").textContent()).toContain('{"paid":true}');
  expect(await panel(page, "Scheduled").textContent()).toContain("Rate your order");
  expect(await panel(page, "In open transactions").textContent()).toContain("refund-8812");
  expect(await drain(broker, "billing")).toEqual([]);

  await follow(page, "Overview");
  await follow(attention, "See the message");
  const stuck = panel(page, "Stuck message");
  await soon(() => stuck.textContent()).toMatch(new RegExp(`${POISON}.*Key8812`));
  await press(stuck, "Set aside 0:1");
  await confirm(page, "Set aside");
  expect(await drain(broker, "billing")).toHaveLength(38);

  await follow(page, "Overview");
  await soon(() => attention.locator(".badge").allTextContents()).toEqual([
    "Dead letters",
    "Dead letters",
  ]);

  // In the morning the consumer is mended.
  await search(page, "8812");
  await press(story.filter({ hasText: "billing" }), "Redrive…");
  await confirm(page, "Redrive");
  expect(await drain(broker, "billing")).toEqual(['{"order":8812}']);
  await page.reload();
  await soon(() => mainText(page)).toContain("billingFinished");
});

test("on a disk, a shorter retention removes files, and the story says where a message lies", async () => {
  const { broker, url, dataDir } = await serve();
  await openShop(broker);
  for (let sent = 0; sent < 160; sent++) await broker.send("debug-logs", LOG_LINE);
  const files = () => readdirSync(join(dataDir, "commitlog")).filter((name) => /^\d+$/.test(name));
  const before = files().length;

  const page = await openPage(`${url}/storage#space`);
  await press(page, "Retention of debug-logs");
  await confirm(page, "Apply now", { "Keep at most": "256KiB" });
  await press(page, "Clean up now");
  await soon(() => page.getByRole("log").textContent()).toContain("freed what could be freed");
  await soon(() => files().length).toBeLessThan(before / 2);
  await soon(() => firstColumn(panel(page, "Segments"))).toContain("No file");

  await search(page, "8812");
  await follow(panel(page, "orders 0:1"), /^position/);
  await soon(async () => (await row(panel(page, "Frames"), /./).allTextContents())[1]).toContain(
    "orders 0:0–39",
  );
});
