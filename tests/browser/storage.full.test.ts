import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "@varve/client";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { type ServerState, listenHttp } from "../../apps/server/src/http/index.ts";
import { createLogger } from "../../apps/server/src/log.ts";
import { ServerProcess, readAll } from "../support/index.ts";
import {
  connection,
  firstColumn,
  follow,
  mainText,
  openPage,
  panel,
  press,
  row,
  serve,
  soon,
  withChromium,
} from "./browser.ts";

type Server = Pick<ServerProcess, "address" | "dataDir">;

const SEGMENT_BYTES = 64 * 1024;
const POINTERS = ["written", "committed", "flushed", "indexed"];

withChromium();

const startServer = () => ServerProcess.start({ flags: ["--segment-size", `${SEGMENT_BYTES}`] });

/** Sends this many segments' worth, a quarter of one at a time. */
async function fill(server: Server, segments: number, topic = "t") {
  await using client = await connect(server.address);
  for (let sent = 0; sent < segments * 4; sent++)
    await client.send(topic, Buffer.alloc(SEGMENT_BYTES / 4));
}

function filesOf(server: Server) {
  return readdirSync(join(server.dataDir, "commitlog"))
    .filter((name) => /^\d{20}$/.test(name))
    .sort();
}

const strip = (page: Page) => page.getByRole("list", { name: "Segment files" });
const inStrip = (page: Page) => strip(page).locator(".segment-name").allTextContents();
const inTable = async (page: Page) => (await firstColumn(panel(page, "Segments"))).reverse();

async function reading(page: Page, pointer: string) {
  const shown = await page.locator(`[data-pointer=${pointer}] data`).textContent();
  return Number(shown?.replaceAll(",", ""));
}

async function boxOf(page: Page, selector: string) {
  const box = await page.locator(selector).boundingBox();
  if (!box) throw new Error(`${selector} is not visible.`);
  return { ...box, right: box.x + box.width, bottom: box.y + box.height };
}

async function expectFilesShown(page: Page, server: Server) {
  await soon(async () => {
    expect([await inStrip(page), await inTable(page)]).toEqual([filesOf(server), filesOf(server)]);
    return (await strip(page).getByRole("listitem").allTextContents()).join();
  }).toMatch(/^(\d+% live,)*\d+Active, \d+% of 64 KiB(,\d+Pre-allocated)?$/);
}

test("damage that a read meets is shown, with its file", async () => {
  await using first = await startServer();
  await fill(first, 2);
  await first.stop();
  const file = join(first.dataDir, "commitlog", filesOf(first)[0]!);
  writeFileSync(file, readFileSync(file).fill(1, 20_000, 20_001));
  await using server = await ServerProcess.start({
    flags: ["--data-dir", first.dataDir, "--segment-size", `${SEGMENT_BYTES}`],
  });
  const page = await openPage(`${server.url}/storage`);
  await expect(readAll(server.address, "t")).rejects.toMatchObject({ code: "CLIENT_DAMAGED" });
  await soon(() => mainText(page)).toMatch(new RegExp(`Reads have met damage in 1 place.*${file}`));
});

test("the segments shown are the files on disk, as the log grows", async () => {
  const server = await serve({ segmentSize: SEGMENT_BYTES });
  const page = await openPage(`${server.url}/storage`);
  await expectFilesShown(page, server);
  await soon(() => mainText(page)).toContain("Pre-allocated");
  expect(await mainText(page)).toContain("No messages yet");

  await fill(server, 3);
  await expectFilesShown(page, server);
  expect(filesOf(server).length).toBeGreaterThan(4);
  expect(await mainText(page)).not.toContain("No messages yet");
});

test("the pointers move as messages are sent, and are drawn at their bytes", async () => {
  const server = await serve({ segmentSize: SEGMENT_BYTES });
  const page = await openPage(`${server.url}/storage`);
  for (let round = 0; round < 3; round++) {
    const before = await reading(page, "written");
    await fill(server, 0.5);
    for (const pointer of POINTERS) {
      await soon(() => reading(page, pointer)).toBeGreaterThan(before + SEGMENT_BYTES / 2);
      await soon(async () => {
        const position = await reading(page, pointer);
        const name = `${position - (position % SEGMENT_BYTES)}`.padStart(20, "0");
        const cell = await boxOf(page, `.strip li:has-text("${name}")`);
        const lane = await boxOf(page, `.lane[data-pointer=${pointer}]`);
        return Math.abs(
          cell.x + (cell.width * (position % SEGMENT_BYTES)) / SEGMENT_BYTES - lane.right,
        );
      }).toBeLessThan(1.5);
    }
  }
});

test.each([320, 820, 1360])(
  "at %i px nothing overflows, and no pointer hides another",
  async (width) => {
    const server = await serve({ segmentSize: SEGMENT_BYTES });
    await fill(server, 14, "long-name.".repeat(24) + "end");
    const page = await openPage(`${server.url}/storage`, { width });
    await soon(() => page.locator(".flag").count()).toBe(POINTERS.length);
    // In one step, since the flags are made anew when a file is added.
    const flags: DOMRect[] = await page.evaluate(
      '[...document.querySelectorAll(".flag")].map((flag) => flag.getBoundingClientRect().toJSON())',
    );
    let above = 0;
    for (const flag of flags) {
      expect(flag.y).toBeGreaterThanOrEqual(above);
      expect(flag.x).toBeGreaterThan(0);
      expect(flag.right).toBeLessThan(width);
      above = flag.bottom;
    }
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
  },
);

test("the keyboard reaches every part of a long log, and the URL keeps the place", async () => {
  const server = await serve({ segmentSize: SEGMENT_BYTES });
  await fill(server, 40);
  const page = await openPage(`${server.url}/storage`);
  await soon(async () => (await inTable(page)).at(-1) === filesOf(server).at(-1)).toBe(true);
  const files = filesOf(server);

  await page.getByRole("slider").press("Home");
  await soon(() => inTable(page)).toEqual(files.slice(0, 12));
  await page.keyboard.press("ArrowRight");
  await soon(async () => (await inStrip(page))[0]).toBe(files[1]);
  await page.getByRole("button", { name: "Newer" }).press("Enter");
  await soon(() => inTable(page)).toEqual(files.slice(12, 24));

  await page.waitForURL(`**/storage?at=${Number(files[23])}`);
  await fill(server, 2);
  await page.reload();
  await soon(() => inTable(page)).toEqual(files.slice(12, 24));
  await page.getByRole("button", { name: "Follow the newest" }).press("Enter");
  await soon(async () => (await inStrip(page)).at(-1) === filesOf(server).at(-1)).toBe(true);
});

test("a file that is gone shows as a gap", async () => {
  await using server = await startServer();
  await fill(server, 4);
  await server.stop();
  const [first, gone = "", ...rest] = filesOf(server);
  rmSync(join(server.dataDir, "commitlog", gone));
  await server.restart();

  const page = await openPage(`${server.url}/storage`);
  await soon(() => inTable(page)).toEqual([first, "No file", ...rest]);
  expect(await strip(page).getByRole("listitem").nth(1).textContent()).toBe("64 KiBGap");
});

test("each segment shows its live share and what keeps it, as topics go", async () => {
  const server = await serve({ segmentSize: SEGMENT_BYTES });
  const { broker } = server;
  await broker.topics.create("orders");
  await broker.send("clicks", [{ value: Buffer.alloc(3000) }]);
  // Together, so that no padding leaves the first file so empty that it is worth relocating.
  const value = Buffer.alloc(2000);
  await Promise.all(Array.from({ length: 80 }, () => broker.send("orders", [{ value }])));

  const page = await openPage(`${server.url}/storage`);
  const oldest = panel(page, "Segments").getByRole("row").last();
  const keepers = () => oldest.getByRole("listitem").allTextContents();
  const live = async () => Number.parseInt((await oldest.locator(".live").textContent()) ?? "");
  const liveInBroker = () =>
    Math.round((100 * broker.stats().engine.keeps(0).liveBytes) / SEGMENT_BYTES);
  await soon(keepers).toEqual(["orders", "clicks", "state"]);
  const before = await live();
  expect(before).toBe(liveInBroker());

  await broker.topics.delete("clicks");
  await broker.cleanUp();
  await soon(keepers).toEqual(["orders", "state"]);
  expect(await live()).toBe(liveInBroker());
  expect(await live()).toBeLessThan(before);
  expect(await strip(page).getByRole("listitem").first().textContent()).toContain(
    `${liveInBroker()}% live`,
  );

  await broker.topics.purge("orders");
  await broker.cleanUp();
  await soon(async () => (await inTable(page))[0]).toBe("No file");
});

test("the index shows its kind, and its checkpoint as it advances", async () => {
  const server = await serve({ segmentSize: SEGMENT_BYTES });
  const page = await openPage(`${server.url}/storage`);
  const index = panel(page, "Index");
  expect(await index.textContent()).toContain("B+tree");
  await fill(server, 2);
  await soon(async () =>
    Number((await index.locator("data").textContent())?.replaceAll(",", "")),
  ).toBeGreaterThan(2 * SEGMENT_BYTES);

  await index.getByText(/^\d+ files?,/).click();
  const names = await index
    .getByRole("group", { name: "Index files" })
    .getByRole("term")
    .allTextContents();
  expect(names).not.toEqual([]);
  expect(readdirSync(join(server.dataDir, "index"), { recursive: true })).toEqual(
    expect.arrayContaining(names),
  );
});

test("a group's oldest unconsumed message is marked at its position, which leads to its frame", async () => {
  const { broker, url } = await serve({ segmentSize: SEGMENT_BYTES });
  for (let sent = 0; sent < 12; sent++)
    await broker.send("orders", [{ value: Buffer.alloc(SEGMENT_BYTES / 4) }]);
  await broker.groups.commit("archive", [{ topic: "orders", partition: 0, offset: 5 }]);
  const page = await openPage(`${url}/storage`);
  const link = row(panel(page, "Groups furthest back"), "archive").getByRole("link").last();
  const position = Number((await link.textContent())?.replaceAll(",", ""));

  const name = `${position - (position % SEGMENT_BYTES)}`.padStart(20, "0");
  await soon(async () => {
    const cell = await boxOf(page, `.strip li:has-text("${name}")`);
    const lane = await boxOf(page, `.group-lanes li:has-text("archive 7 behind")`);
    return Math.abs(cell.x + (cell.width * (position % SEGMENT_BYTES)) / SEGMENT_BYTES - lane.x);
  }).toBeLessThan(1.5);

  await link.click();
  const frames = panel(page, "Frames");
  await soon(() => frames.getByRole("row").nth(1).textContent()).toContain(
    "orders 0:5 (1 message)",
  );
  await follow(frames, "orders 0:5 (1 message)");
  await soon(async () => (await firstColumn(page))[0]).toBe("0:5");
});

test("a log of 10,000 files draws only those in view", async () => {
  // A real broker's statistics, stretched: making the files would take too long.
  const { broker, url } = await serve({ segmentSize: SEGMENT_BYTES });
  const stats = broker.stats();
  const { log } = stats.engine;
  const starts = Array.from({ length: 10_000 }, (_, at) => at * SEGMENT_BYTES);
  const segments = starts.map((start) => ({
    ...log.segments[0],
    name: `${start}`.padStart(20, "0"),
    start,
    end: start + SEGMENT_BYTES,
  }));
  broker.stats = () => ({ ...stats, engine: { ...stats.engine, log: { ...log, segments } } });
  const shown = async () => (await inTable(page)).map(Number);

  const page = await openPage(`${url}/storage`);
  await soon(shown).toEqual(starts.slice(-12));
  await page.getByRole("slider").press("Home");
  await soon(shown).toEqual(starts.slice(0, 12));
  await press(page, "Newer");
  await soon(shown).toEqual(starts.slice(12, 24));
  expect(await page.locator("*").count()).toBeLessThan(1500);
});

test("a killed server shows as disconnected, and the page recovers with it", async () => {
  await using server = await startServer();
  const page = await openPage(`${server.url}/storage`);
  await soon(() => connection(page)).toBe("Live");
  await server.kill();
  await soon(() => connection(page)).toBe("Disconnected");
  expect(await page.getByRole("alert").textContent()).toContain("What you see is as of");

  await server.restart();
  await fill(server, 2);
  await soon(() => connection(page)).toBe("Live");
  await expectFilesShown(page, server);
  expect(await page.getByRole("alert").count()).toBe(0);
  expect(await mainText(page)).not.toContain("Began a new log");
});

test("a server that hangs does not stay shown as live", async () => {
  await using server = await startServer();
  const page = await openPage(`${server.url}/storage`);
  await soon(() => connection(page)).toBe("Live");
  server.signal("SIGSTOP");
  await soon(() => mainText(page)).toContain("The server is not answering");
  server.signal("SIGCONT");
  await soon(() => connection(page)).toBe("Live");
});

test("recovery shows its progress", async () => {
  // A real recovery of a test's log is over before a browser could look.
  let state: ServerState = { status: "recovering" };
  const logger = createLogger("silent");
  const http = await listenHttp({ host: "127.0.0.1", port: 0, logger, state: () => state });
  onTestFinished(() => http.close());
  const page = await openPage(`http://127.0.0.1:${http.address.port}`);
  await soon(() => mainText(page)).toContain("The broker is recovering");
  state = { status: "recovering", progress: { phase: "log", doneBytes: 1024, totalBytes: 4096 } };
  await soon(() => mainText(page)).toContain("1 KiB of 4 KiB");
  state = { status: "closing" };
  await soon(() => mainText(page)).toContain("The broker is shutting down");
});

test("the memory engine shows its own facts", async () => {
  const server = await serve({ engine: "memory" });
  const page = await openPage(`${server.url}/storage`);
  await fill(server, 2);
  const used = async () => Number(await page.getByRole("meter").getAttribute("value"));
  await soon(used).toBeGreaterThan(2 * SEGMENT_BYTES);
  expect(await mainText(page)).toContain("Nothing is on disk");
  expect(await strip(page).count()).toBe(0);
});

test("the theme follows the system until one is chosen, which is then kept", async () => {
  const server = await serve({ segmentSize: SEGMENT_BYTES });
  const page = await openPage(`${server.url}/storage`, { colorScheme: "dark" });
  const ground = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const dark = await ground();
  await page.emulateMedia({ colorScheme: "light" });
  expect(await ground()).not.toBe(dark);
  await page.getByRole("radio", { name: "Dark" }).check();
  await page.reload();
  await soon(ground).toBe(dark);
});
