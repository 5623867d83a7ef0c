import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { mainText, openPage, serve, soon, withChromium } from "./browser.ts";

withChromium();

/** Resolves to the origin of a site that has one empty page. */
async function site() {
  const server = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end("<main>Shop</main>"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The page's script connects, stays connected, and says what it heard. */
function connectFrom(page: Page, url: string) {
  return page.evaluate(
    (address) =>
      new Promise((resolve) => {
        const socket = new WebSocket(address, "v12.stomp");
        socket.addEventListener("open", () => socket.send("CONNECT\nclient-id:storefront\n\n\0"));
        socket.addEventListener("message", ({ data }) => resolve(data.split("\n")[0]));
        socket.addEventListener("close", () => resolve("closed"));
      }),
    `${url.replace("http", "ws")}/stomp`,
  );
}

test("a page may use STOMP only if its origin is named, and the console then lists it", async () => {
  const [named, other] = [await site(), await site()];
  const { url } = await serve({ stompOrigins: [named] });
  const page = await openPage(url);
  const visitor = await page.context().browser()!.newPage();
  onTestFinished(() => visitor.close());
  await visitor.goto(other);
  expect(await connectFrom(visitor, url)).toBe("closed");
  await visitor.goto(named);
  expect(await connectFrom(visitor, url)).toBe("CONNECTED");

  await page.bringToFront();
  await page.locator('a[href="/connections"]').click();
  await soon(() => mainText(page)).toMatch(/storefront.*STOMP, WebSocket/s);
});
