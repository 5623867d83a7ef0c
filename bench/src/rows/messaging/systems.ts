import type { Resources } from "../../harness/resources.ts";
import type { Session } from "../../harness/session.ts";
import { KIB } from "../../harness/units.ts";
import { Worker } from "../../harness/worker.ts";
import type { RunningBroker } from "../../peers/broker.ts";
import { startRedis } from "../../peers/redis.ts";
import { startVarve } from "../../peers/varve.ts";
import type { Sending } from "./sdk.ts";
import type { ClientMethods, SdkName } from "./worker.ts";

const WORKER = new URL("./worker.js", import.meta.url);

export const MESSAGE_BYTES = KIB;
export const IN_BULK: Sending = { senders: 4, messagesAtOnce: 500 };

export type Client = Worker<ClientMethods>;

/** On a new directory. `resources` ends the one and removes the other. */
export async function startBroker(
  name: SdkName,
  session: Session,
  resources: Resources,
): Promise<RunningBroker> {
  const { path } = resources.use(session.scratch());
  return resources.use(await (name === "Varve" ? startVarve(path) : startRedis(path)));
}

/** One process that both sends and consumes, which leaves the other core to the broker. */
export async function startClient(
  name: SdkName,
  { port }: RunningBroker,
  resources: Resources,
  sizeBytes: number = MESSAGE_BYTES,
): Promise<Client> {
  const client = resources.use(new Worker<ClientMethods>(`${name}'s client`, WORKER));
  await client.call("open", name, port, "work", sizeBytes);
  return client;
}
