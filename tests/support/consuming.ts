import { connect } from "@varve/client";
import type { ServerConfig } from "@varve/server";
import { startTestServer } from "@varve/server/testing";
import { expect, onTestFinished } from "vitest";

/** A server in this process and a client of it, both closed when the running test ends. */
export async function serverAndClient(config: ServerConfig = {}) {
  const server = await startTestServer(config);
  const varve = await connect(server.address);
  onTestFinished(() => varve.close().finally(() => server.close()));
  return { server, varve };
}

export const eventually = <Value>(look: () => Value) =>
  expect.poll(look, { timeout: 20_000, interval: 10 });

export const numbers = (count: number) => Array.from({ length: count }, (_, index) => `${index}`);

/** Holds handlers until it is opened. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

/** Resolves to the signal's reason. */
export function aborted(signal: AbortSignal) {
  return new Promise((resolve) => {
    if (signal.aborted) resolve(signal.reason);
    signal.addEventListener("abort", () => resolve(signal.reason));
  });
}
