// The program of the temporary broker, which must not share a thread with its clients.

import { once } from "node:events";
import { rm } from "node:fs/promises";
import { messageOf } from "../../errors.ts";
import { startServer } from "../../server.ts";

/** Its first message. After that it answers any message with the CPU that it has used. */
export type Started = { readonly address: string } | { readonly failure: string };

// A command that has gone is noticed by the disconnection.
const reply = (message: Started | NodeJS.CpuUsage): void => void process.send?.(message, () => {});

const [dataDir] = process.argv.slice(2);
if (dataDir === undefined || !process.send) throw new Error("Only varve bench starts this.");
process.on("message", () => reply(process.cpuUsage()));

// It reads no variable or file, so no setting of the user's can lead it to real data.
const server = await startServer({
  dataDir,
  port: 0,
  httpPort: 0,
  stompPort: 0,
  logLevel: "silent",
}).then(
  (started) => (reply({ address: started.address }), started),
  (error: unknown) => reply({ failure: messageOf(error) }),
);

// The command ends this process and removes the directory. If it was killed, that is done here.
if (process.connected) await once(process, "disconnect");
await server?.close().catch(() => {});
await rm(dataDir, { recursive: true, force: true });
