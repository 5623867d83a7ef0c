import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type ServerConfig, startServer } from "@varve/server";
import { type Browser, type Locator, type Page, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { scratchDirectory } from "../support/index.ts";

let tab: Page;

/** One tab for the calling file's tests, since a new one costs more than most of them. */
export function withChromium() {
  let browser: Browser | undefined;
  beforeAll(async () => {
    browser = await launchChromium();
    tab = await browser.newPage({
      timezoneId: "Europe/Stockholm",
      permissions: ["clipboard-read", "clipboard-write"],
      reducedMotion: "reduce",
    });
    tab.setDefaultTimeout(20_000);
  });
  afterAll(() => browser?.close());
}

function launchChromium(): Promise<Browser> {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) => ["chromium", "chromium-browser"].map((name) => join(directory, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error("chromium is not on PATH; install it to run these tests.");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** Fails the test if the page throws, breaks the CSP or asks another host for anything. */
export async function openPage(url: string, { width = 1360, colorScheme = "light" } = {}) {
  const page = tab;
  await page.setViewportSize({ width, height: 900 });
  await page.emulateMedia({ colorScheme });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // Tests stop the server, and are refused, on purpose. The browser logs each such request.
    if (message.type() === "error" && !/net::ERR_|a status of (4\d\d|503)/.test(message.text()))
      faults.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  onTestFinished(async () => {
    for (const event of ["pageerror", "console", "request"]) page.removeAllListeners(event);
    await page.goto("about:blank");
    await page.context().clearCookies();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** A real server in this process, so that a test can ask its broker what the page has done. */
export async function serve(config: ServerConfig = {}) {
  const dataDir = config.dataDir ?? scratchDirectory();
  const server = await startServer({
    dataDir,
    port: 0,
    httpPort: 0,
    stompPort: 0,
    segmentSize: "256KiB",
    logLevel: "silent",
    ...config,
  });
  onTestFinished(() => server.close());
  return { url: server.url, address: server.address, broker: server.broker, dataDir };
}

export const soon = <Value>(read: () => Value) => expect.poll(read, { timeout: 20_000 });
export const mainText = (page: Page) => page.getByRole("main").textContent();
export const connection = (page: Page) =>
  page.getByRole("status", { name: "Connection" }).textContent();
export const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const row = (within: Page | Locator, text: string | RegExp) =>
  within.getByRole("row").filter({ hasText: text });
export const firstColumn = (within: Page | Locator) =>
  within.getByRole("rowheader").allTextContents();
export const press = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true }).click();
export const follow = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("link", { name, exact: true }).first().click();
export const openTab = (page: Page, name: string) =>
  follow(page.getByRole("navigation", { name: "Views" }), new RegExp(`^${name}`));

/** Fills in fields by their labels. */
export async function fillIn(within: Page | Locator, fields: Record<string, string>) {
  for (const [label, value] of Object.entries(fields)) {
    const field = within.getByLabel(label, { exact: true });
    const chosen = await field.evaluate((element) => element.tagName === "SELECT");
    await (chosen ? field.selectOption({ label: value }) : field.fill(value));
  }
}

/** Fills in the open dialog, presses its button, and waits until the server has agreed. */
export async function confirm(page: Page, verb: string, fields: Record<string, string> = {}) {
  const dialog = page.getByRole("dialog");
  await fillIn(dialog, fields);
  await press(dialog, verb);
  await soon(() => dialog.allTextContents()).toEqual([]);
}

export async function search(page: Page, text: string) {
  await page.getByRole("searchbox", { name: "Search" }).waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}
