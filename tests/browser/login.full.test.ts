import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  confirm,
  fillIn,
  firstColumn,
  follow,
  mainText,
  openPage,
  press,
  search,
  serve,
  soon,
  withChromium,
} from "./browser.ts";
import { openShop, valuesIn } from "./shop.ts";

withChromium();

const password = "correct horse";
const heading = (page: Page) => page.getByRole("heading", { level: 1 }).textContent();

async function logIn(page: Page, name: string, typed = password) {
  await fillIn(page, { Name: name, Password: typed });
  await page.keyboard.press("Enter");
}

test("the first admin shuts the door, and manages users and tokens", async () => {
  const { broker, url } = await serve();
  const statusWith = async (token: string) =>
    (await fetch(`${url}/api/v1/topics`, { headers: { authorization: `Bearer ${token}` } })).status;
  const page = await openPage(`${url}/users`);
  await soon(() => mainText(page)).toContain("No users, and so no login");
  await press(page, "New user");
  await confirm(page, "Add", { Name: "root", Password: password });
  await soon(() => firstColumn(page)).toEqual(["root"]);
  expect((await fetch(`${url}/api/v1/topics`)).status).toBe(401);

  await press(page, "New user");
  await confirm(page, "Add", {
    Name: "shop",
    Password: password,
    "May send to": "orders* payments",
  });
  expect(broker.users.get("shop")).toMatchObject({
    role: "client",
    produce: ["orders*", "payments"],
  });
  await follow(page, "shop");
  await press(page, "Change…");
  await confirm(page, "Save", { Role: "Read-only" });
  expect(broker.users.get("shop")?.role).toBe("read-only");
  await press(page, "New password…");
  await confirm(page, "Save", { Password: "battery staple" });
  const origin = { address: "127.0.0.1", local: true };
  expect((await broker.access.withPassword("shop", "battery staple", origin)).name).toBe("shop");

  await press(page, "New token");
  await confirm(page, "Create", { Label: "deploys" });
  const secret = (await page.locator(".secret").textContent()) ?? "";
  expect(await statusWith(secret)).toBe(200);
  await page.reload();
  await soon(() => firstColumn(page)).toEqual(["deploys"]);
  expect(await page.content()).not.toContain(secret);
  await press(page, "Revoke…");
  await confirm(page, "Revoke");
  expect(await statusWith(secret)).toBe(401);

  await press(page, "Delete…");
  await confirm(page, "Delete", { "Type shop to confirm": "shop" });
  await soon(() => firstColumn(page)).toEqual(["root"]);
  await press(page, "Log out");
  await soon(() => heading(page)).toBe("Log in");
});

test("a read-only user logs in to the page asked for, sees everything, and can change nothing", async () => {
  const { broker, url } = await serve();
  await openShop(broker);
  await broker.users.create("root", { role: "admin", password });
  await broker.users.create("guest", { role: "read-only", password });
  const page = await openPage(`${url}/groups/subscription/orders/billing`);
  await logIn(page, "guest", "a wrong one");
  expect(await page.getByRole("alert").textContent()).toContain("Not logged in");
  await logIn(page, "guest");

  const actions = {
    "/groups/subscription/orders/billing": [
      "Pause",
      "Reset…",
      "Delete…",
      "Retry now: 0:1",
      "Set aside 0:1",
      "Change…",
    ],
    "/groups/subscription/orders/mail/dead-letters": ["Redrive all…", "Discard all…"],
    "/topics": ["New topic"],
    "/topics/orders/settings": ["Send…", "Change retention.ms", "Purge orders", "Delete orders"],
    "/storage": ["Clean up now", "Retention of orders"],
    "/timers": ["Fire now…", "Cancel…"],
    "/transactions": ["Commit…", "Roll back…"],
    "/users": ["New user"],
  };
  await soon(() => heading(page)).toBe("billing");
  for (const [path, names] of Object.entries(actions)) {
    await page.goto(url + path);
    for (const name of names) {
      const button = page.getByRole("button", { name, exact: true });
      expect(await button.isDisabled(), name).toBe(true);
      await button.press("Enter");
    }
    expect(await page.getByRole("dialog").count()).toBe(0);
  }
  await soon(() => firstColumn(page)).toEqual(["guest"]);
  await search(page, "8812");
  await soon(() => mainText(page)).toContain('{"order":8812}');

  await broker.users.delete("guest");
  await soon(() => heading(page)).toBe("Log in");
  expect(await mainText(page)).not.toContain("order");
});

test("a client sees its own topics, sends where it may, and is told what it may not see", async () => {
  const { broker, url } = await serve();
  await openShop(broker);
  await broker.users.create("root", { role: "admin", password });
  await broker.users.create("till", { password, produce: ["p*m*s"], consume: ["orders"] });
  const page = await openPage(url);
  await logIn(page, "till");
  await soon(() => firstColumn(page)).toEqual(["orders", "payments"]);
  expect(await page.getByRole("link", { name: "Storage" }).count()).toBe(0);

  await follow(page, "payments");
  await soon(() => mainText(page)).toContain("You may not see this");
  await press(page, "Send…");
  await confirm(page, "Send", { Value: "cash" });
  expect(await valuesIn(broker, "payments")).toContain("cash");
  await page.goto(`${url}/topics/orders`);
  expect(await page.getByRole("button", { name: "Send…" }).isDisabled()).toBe(true);
  await page.goto(`${url}/storage`);
  await soon(() => mainText(page)).toContain("You may not see this");
});

test("the page says that it is loading until the server has told who is asking", async () => {
  const { url } = await serve();
  const page = await openPage(url);
  await soon(() => mainText(page)).toContain("Overview");
  let answer = () => {};
  const held = new Promise<void>((resolve) => (answer = resolve));
  await page.route("**/session", (route) => held.then(() => route.continue()), { times: 1 });
  await page.reload();
  await soon(() => mainText(page)).toBe("Loading");
  answer();
  await soon(() => mainText(page)).toContain("Overview");
});
