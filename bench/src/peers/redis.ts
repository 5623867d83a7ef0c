import { Child, run } from "../harness/child.ts";
import { twoFreePorts } from "../harness/ports.ts";
import { findProgram } from "../harness/programs.ts";
import { type RunningBroker, whenReady } from "./broker.ts";

/** Durable, and spared both snapshots and the rewriting of its log. */
export const REDIS_SETTINGS = {
  appendonly: "yes",
  appendfsync: "always",
  save: "",
  "auto-aof-rewrite-percentage": "0",
};

export async function startRedis(directory: string): Promise<RunningBroker> {
  const [port] = await twoFreePorts();
  const settings = { bind: "127.0.0.1", port: String(port), dir: directory, ...REDIS_SETTINGS };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
  const child = new Child("Redis", findProgram("redis-server"), args);
  const ready = { port, caughtUp: () => Promise.resolve() };
  return whenReady(child, directory, () =>
    Promise.resolve(child.output.includes("Ready to accept connections") ? ready : undefined),
  );
}

export async function redisVersion(): Promise<string> {
  const output = await run("Redis", findProgram("redis-server"), ["--version"]);
  return /v=(\S+)/.exec(output)?.[1] ?? "of an unknown version";
}
