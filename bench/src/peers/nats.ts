import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Child, run } from "../harness/child.ts";
import { findProgram } from "../harness/programs.ts";
import { type RunningBroker, whenReady } from "./broker.ts";
import { cached } from "./cache.ts";

export const NATS_VERSION = "2.15.3";
export const NATS_SETTINGS = "sync_interval: always";

/** The path of `nats-server`, which is built from the Go module proxy on first use. */
export async function natsServer(): Promise<string> {
  const directory = await cached(`nats-server-${NATS_VERSION}`, async (bin) => {
    const module = `github.com/nats-io/nats-server/v2@v${NATS_VERSION}`;
    const env = { GOBIN: bin, CGO_ENABLED: "0" };
    await run("Building NATS with Go", findProgram("go"), ["install", module], { cwd: bin, env });
  });
  return join(directory, "nats-server");
}

export async function startNats(directory: string): Promise<RunningBroker> {
  const file = join(directory, "nats.conf");
  const jetStream = `store_dir: ${JSON.stringify(directory)}, ${NATS_SETTINGS}`;
  await writeFile(file, `host: 127.0.0.1\nport: -1\njetstream { ${jetStream} }\n`);
  const child = new Child("NATS", await natsServer(), ["--config", file]);
  return whenReady(child, directory, async () => {
    const [, port] = /connections on 127\.0\.0\.1:(\d+).*Server is ready/s.exec(child.output) ?? [];
    return port === undefined ? undefined : { port: Number(port), caughtUp: async () => {} };
  });
}
