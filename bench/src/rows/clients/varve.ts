import { connect } from "@varve/client";
import type { Library } from "./client.ts";

/** Between two waits for room. Their bytes are far below the limit of what may be unacknowledged. */
const SENDS_AT_ONCE = 1000;

/** With its defaults: it takes no tuning. */
export async function openVarve(address: string): Promise<Library> {
  const varve = await connect(address);
  return {
    async produce(topic, count, next) {
      for (let sent = 1; sent <= count; sent++) {
        // One that fails is an unhandled rejection, which ends the process and the row.
        void varve.send(topic, next());
        if (sent % SENDS_AT_ONCE === 0) await varve.ready();
      }
      await varve.flush();
    },
    async read(topic, reader) {
      reader.begin();
      for await (const messages of varve.read(topic))
        for (const { value } of messages) reader.take(value);
    },
  };
}
