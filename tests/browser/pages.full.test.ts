// What must hold on every page.

import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { ServerProcess } from "../support/index.ts";
import {
  connection,
  fillIn,
  firstColumn,
  follow,
  mainText,
  openPage,
  press,
  serve,
  soon,
  withChromium,
} from "./browser.ts";
import { openShop } from "./shop.ts";

withChromium();

const BILLING = "/groups/subscription/orders/billing";

/** Each view, with text that shows once it has loaded, and a button that opens a dialog. */
const VIEWS = [
  ["/", "Needs attention"],
  ["/connections", "No client"],
  ["/storage", "Oldest unconsumed", "Retention of orders"],
  ["/storage/frames/0", "Batch"],
  ["/topics", "payments", "New topic"],
  ["/topics/orders?open=0:39", "source: web", "Send…"],
  ["/topics/orders/tail", "Waiting for messages"],
  ["/topics/orders/partitions", "Partition 0"],
  ["/topics/orders/settings", "cleanup.policy", "Delete orders"],
  ["/topics/orders/messages/0/1", "source: web"],
  ["/groups", "billing"],
  [BILLING, "8812", "Reset…"],
  [`${BILLING}/pending`, "TypeError"],
  ["/groups/subscription/orders/mail/dead-letters?open=0:1", "source: web"],
  ["/groups/offsets/orders/archive", "Partition 0"],
  ["/timers", "Rate your order"],
  ["/transactions", "refund-8812"],
  ["/search?q=8812", "In open transactions"],
  ["/users", "Admin", "New user"],
  ["/users/root", "deploys"],
  ["/nowhere", "no page", "Keyboard"],
];

async function findingsIn(page: Page, view: string) {
  const findings: string[] = [];
  const note = async (state: string, options: axe.RunOptions) => {
    const { violations }: axe.AxeResults = await page.evaluate(
      `axe.run(${JSON.stringify({ resultTypes: ["violations"], ...options })})`,
    );
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical")
        findings.push(`${view}, ${state}: ${id} in ${nodes[0]?.html}`);
    }
  };
  await note("light", {});
  // The themes differ in nothing but colour.
  await page.emulateMedia({ colorScheme: "dark" });
  await note("dark", { runOnly: ["color-contrast", "link-in-text-block"] });
  await page.emulateMedia({ colorScheme: "light" });

  await page.setViewportSize({ width: 320, height: 900 });
  await soon(() =>
    page.evaluate("document.documentElement.scrollWidth").then((width) => [view, width]),
  ).toEqual([view, 320]);
  await page.setViewportSize({ width: 1360, height: 900 });
  return findings;
}

test(
  "no page has a serious axe finding in either theme, or overflows a narrow screen",
  { timeout: 180_000 },
  async () => {
    const { broker, url } = await serve();
    await openShop(broker);
    await broker.users.create("root", { role: "admin", password: "correct horse" });
    await broker.users.createToken("root", { label: "deploys" });
    for (let point = 0; point < 3; point++) await broker.inspect.record();
    const page = await openPage(url);
    await page.evaluate(axe.source);

    await fillIn(page, { Name: "root", Password: "correct horse" });
    const findings = await findingsIn(page, "login");
    await press(page, "Log in");
    await page.getByRole("button", { name: "Log out" }).waitFor();
    for (const [path, text, button] of VIEWS) {
      // Without a reload, which would need axe loaded again.
      await page.evaluate(
        `history.pushState(null, "", "${path}"); dispatchEvent(new PopStateEvent("popstate"))`,
      );
      await soon(() => mainText(page)).toContain(text);
      await soon(() => page.locator(".skeleton").count()).toBe(0);
      findings.push(...(await findingsIn(page, path)));
      if (!button) continue;
      await press(page, button);
      await page.getByRole("dialog").waitFor();
      findings.push(...(await findingsIn(page, button)));
      await page.keyboard.press("Escape");
    }
    expect(findings).toEqual([]);
  },
);

test("a page that loses its server keeps what it had, says so, and recovers", async () => {
  await using server = await ServerProcess.start();
  const page = await openPage(`${server.url}/topics`);
  const dialog = page.getByRole("dialog");
  await soon(() => connection(page)).toBe("Live");
  await press(page, "New topic");
  await fillIn(dialog, { Name: "orders" });
  await server.kill();
  await press(dialog, "Create");
  expect(await dialog.getByRole("alert").textContent()).toContain("No answer");
  await soon(() => mainText(page)).toMatch(
    /cannot be reached.*What you see is as of.*No topics yet/,
  );

  await server.restart();
  await press(dialog, "Create");
  await page.waitForURL("**/topics/orders");
  await follow(page, "Topics");
  await soon(() => firstColumn(page)).toEqual(["orders"]);

  await server.kill();
  await follow(page, "Timers");
  await soon(() => connection(page)).toBe("Disconnected");
  expect(await mainText(page)).toContain("Nothing to show yet");
  expect(await mainText(page)).not.toContain("No timers");
  await server.restart();
  await soon(() => mainText(page)).toContain("No timers");
  expect(await connection(page)).toBe("Live");
});
