import { type Client, connect } from "@varve/client";
import { type Command, Option } from "commander";

export interface ClientFlags {
  readonly server: string;
  readonly timeout: string;
  readonly json?: boolean;
}

/** Adds what every command that talks to a server takes. */
export function addClientOptions(command: Command, json: string): Command {
  const server = new Option("--server <host:port>", "the broker's address");
  return command
    .addOption(server.env("VARVE_SERVER").default("127.0.0.1:9092"))
    .option("--timeout <duration>", "how long to wait for the broker", "30s")
    .option("--json", json);
}

export async function withClient<Result>(
  { server, timeout }: ClientFlags,
  use: (client: Client) => Promise<Result>,
): Promise<Result> {
  await using client = await connect(server, { clientId: "varve-cli", timeout });
  return await use(client);
}
