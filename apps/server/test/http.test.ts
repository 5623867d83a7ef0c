import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listen, listenWithBroker, scratch } from "./http-support.ts";

const recovering = { status: "recovering" } as const;

describe("the probes", () => {
  test("say alive throughout, and ready only while the broker is open", async () => {
    const { http, broker } = await listenWithBroker();
    const probe = async () => {
      const [alive, ready] = [await http.get("/healthz"), await http.get("/readyz")];
      return [alive.status, ready.status, ready.body];
    };

    http.state = { status: "recovering", progress: { phase: "log", doneBytes: 5, totalBytes: 9 } };
    expect(await probe()).toMatchObject([
      200,
      503,
      { code: "HTTP_RECOVERING", detail: expect.stringContaining("5 of 9") },
    ]);
    http.state = { status: "ready", broker };
    expect(await probe()).toEqual([200, 200, { status: "ready" }]);
    http.state = { status: "closing" };
    expect(await probe()).toMatchObject([200, 503, { code: "HTTP_CLOSING" }]);
  });
});

describe("the listener", () => {
  test("rejects with the system's error when its port is taken", async () => {
    const { port } = (await listen(recovering)).listener.address;
    await expect(listen(recovering, { port })).rejects.toMatchObject({ code: "EADDRINUSE" });
  });

  test("closes although a stream is open, and frees its port", async () => {
    const http = await listen(recovering);
    const stream = await http.watch();
    await stream.next();
    await http.listener.close();
    await expect.poll(() => stream.response.destroyed).toBe(true);
    const again = await listen(recovering, { port: http.listener.address.port });
    expect((await again.get("/healthz")).status).toBe(200);
  });

  test.each([
    ["GET", "/api/v1/nothing", 404, "HTTP_NOT_FOUND"],
    ["POST", "/api/v1/storage", 405, "HTTP_METHOD_NOT_ALLOWED"],
    ["PUT", "/api/v1/session", 405, "HTTP_METHOD_NOT_ALLOWED"],
    ["POST", "/metrics", 405, "HTTP_METHOD_NOT_ALLOWED"],
    ["GET", "/metrics", 503, "HTTP_RECOVERING"],
    ["GET", "/api/v1/storage", 503, "HTTP_RECOVERING"],
  ])("answers %s %s with problem %i", async (method, path, status, code) => {
    expect(await (await listen(recovering)).get(path, { method })).toMatchObject({
      status,
      headers: { "content-type": "application/problem+json" },
      body: { status, code },
    });
  });

  test.each(["/readyz", "/api/v1/storage"])(
    "logs a bug behind %s, and does not show it",
    async (path) => {
      const state = () => {
        throw new Error("inner workings");
      };
      const http = await listen(recovering, { state });
      const { status, body } = await http.get(path);
      expect([status, body.code]).toEqual([500, "HTTP_INTERNAL_ERROR"]);
      expect(JSON.stringify(body)).not.toContain("inner workings");
      expect(http.logged.join()).toContain("inner workings");
    },
  );
});

describe("the Host header", () => {
  test.each([
    ["localhost:1234", 200],
    ["127.0.0.1", 200],
    ["[::1]:8092", 200],
    ["broker.test:8092", 200],
    ["BROKER.test", 200],
    ["other.test", 403],
    ["localhost.other.test", 403],
    ["127.0.0.1.other.test", 403],
    ["other.test@localhost", 400],
    ["not a host", 400],
  ])("%s gets %i", async (host, status) => {
    const http = await listen(recovering, { allowedHosts: ["Broker.test"], consoleDir: built() });
    for (const path of ["/", "/api/v1/openapi.json"]) {
      expect((await http.get(path, { headers: { host } })).status, path).toBe(status);
    }
  });

  test("does not matter to the probes", async () => {
    const http = await listen(recovering);
    expect((await http.get("/healthz", { headers: { host: "other.test" } })).status).toBe(200);
  });
});

describe("the console's files", () => {
  test("are found where the workspace builds them, and confined to this server", async () => {
    const http = await listen(recovering);
    const page = await http.get("/");
    expect(page.headers["cache-control"]).toBe("no-cache");
    expect(page.headers["content-security-policy"]).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );

    const links = [...page.body.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, link]) => link);
    const assets = await Promise.all(links.map((link) => http.get(link)));
    expect(
      assets.map(({ headers }) => headers["content-type"]?.split(";")[0] ?? "").sort(),
    ).toEqual(["image/svg+xml", "text/css", "text/javascript"]);
    for (const { headers } of assets) expect(headers["cache-control"]).toContain("immutable");
  });

  test("include the page at any view's address, and nothing beside them", async () => {
    const http = await listen(recovering, { consoleDir: built() });
    const headers = { accept: "text/html" };
    expect((await http.get("/storage?at=0", { headers })).body).toBe("the page");
    expect((await http.get("/api/v1/nothing", { headers })).status).toBe(404);
    for (const path of ["/assets/gone.js", "/beside.txt", "/assets/..%2fbeside.txt"]) {
      expect((await http.get(path)).status, path).toBe(404);
    }
  });

  test("say how to build them when missing, and are served once built", async () => {
    const consoleDir = scratch();
    const http = await listen(recovering, { consoleDir });
    expect((await http.get("/")).body).toMatchObject({
      status: 503,
      code: "HTTP_CONSOLE_NOT_BUILT",
    });
    built(consoleDir);
    expect((await http.get("/")).body).toBe("the page");
  });
});

function built(directory = scratch()) {
  mkdirSync(join(directory, "assets"));
  writeFileSync(join(directory, "index.html"), "the page");
  writeFileSync(join(directory, "beside.txt"), "not an asset");
  return directory;
}
