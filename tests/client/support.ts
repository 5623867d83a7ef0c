import { type ClientOptions, connect } from "@varve/client";
import type { ServerConfig } from "@varve/server";
import { startTestServer } from "@varve/server/testing";
import { onTestFinished, vi } from "vitest";
import { collect, texts } from "../support/index.ts";
import { Proxy } from "./proxy.ts";

export const numbers = (count: number) => Array.from({ length: count }, (_, n) => `${n}`);

export const eventually = <Result>(check: () => Result) =>
  vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** What each promise came to: "ok", or its error's code. */
export async function codesOf(promises: Promise<unknown>[]) {
  const results = await Promise.allSettled(promises);
  return results.map((result) => (result.status === "fulfilled" ? "ok" : result.reason.code));
}

/** A server and a client for one test. `proxied` gives a second client, behind a proxy. */
export async function setUp(config: ServerConfig = {}) {
  const server = await startTestServer({ logLevel: "silent", ...config });
  onTestFinished(() => server.close());
  const client = await connected(server.address);
  return {
    server,
    client,
    stored: async (topic: string) => texts(await collect(client.read(topic))),
    proxied: async (options?: ClientOptions) => {
      const proxy = await proxyOf(server.address);
      // A test's short timeout is meant for its sends, and may be too short to connect in.
      const sender = await eventually(() => connect(proxy.address, options));
      onTestFinished(() => sender.close());
      return { proxy, sender };
    },
  };
}

export async function connected(address: string, options?: ClientOptions) {
  const client = await connect(address, options);
  onTestFinished(() => client.close());
  return client;
}

export async function proxyOf(address: string) {
  const proxy = await Proxy.start(address);
  proxy.leaderOf = () => 0;
  onTestFinished(() => proxy[Symbol.asyncDispose]());
  return proxy;
}
