import { setTimeout as sleep } from "node:timers/promises";
import { wrongData } from "../../harness/errors.ts";
import { serve } from "../../harness/worker.ts";
import { openBullMq } from "./bullmq.ts";
import { Ledger } from "./ledger.ts";
import type { Outgoing, Sdk, Sending } from "./sdk.ts";
import { openVarve } from "./varve.ts";
import { dueAt, type Wave } from "./wave.ts";

const SDKS = { Varve: openVarve, BullMQ: openBullMq };
const SILENCE_MS_MAX = 60_000;

export type SdkName = keyof typeof SDKS;

let opened: { readonly sdk: Sdk; readonly sizeBytes: number; ledger: Ledger } | undefined;

function current(): NonNullable<typeof opened> {
  if (opened === undefined) throw new Error("Call open first.");
  return opened;
}

/** Sends messages numbered from 0, under a new ledger. Resolves to how many. */
async function sendAll(
  count: number,
  { senders, messagesAtOnce }: Sending,
  detailsOf: (number: number) => Omit<Outgoing, "text"> = () => ({}),
  stopAt = Infinity,
): Promise<number> {
  const state = current();
  const ledger = (state.ledger = new Ledger(count, state.sizeBytes));
  let sent = 0;
  const sender = async (): Promise<void> => {
    while (sent < count && Date.now() < stopAt) {
      const messages: Outgoing[] = [];
      for (; messages.length < messagesAtOnce && sent < count; sent++)
        messages.push({ text: ledger.text(sent), ...detailsOf(sent) });
      await state.sdk.send(messages);
    }
  };
  await Promise.all(Array.from({ length: senders }, sender));
  return sent;
}

const methods = {
  async open(name: SdkName, port: number, queue: string, sizeBytes: number): Promise<void> {
    opened = { sdk: await SDKS[name](port, queue), sizeBytes, ledger: new Ledger(0, sizeBytes) };
  },

  consume: (concurrency: number): Promise<void> =>
    current().sdk.consume(concurrency, (text) => {
      try {
        current().ledger.note(text);
      } catch (error) {
        // An SDK would take it for a handler's failure, and try again.
        console.error(error);
        process.exit(1);
      }
    }),

  send: (count: number, sending: Sending): Promise<number> => sendAll(count, sending),

  sendKeyed: (count: number, sending: Sending): Promise<number> =>
    sendAll(count, sending, (number) => ({ key: String(number) })),

  schedule: (wave: Wave, sending: Sending): Promise<number> =>
    sendAll(wave.count, sending, (number) => ({ at: dueAt(wave, number) }), wave.stopAt),

  /** All with the same delay, as time-outs have. */
  delay: (count: number, sending: Sending, delayMs: number): Promise<number> =>
    sendAll(count, sending, () => ({ at: Date.now() + delayMs })),

  /** Waits until so many of the last sent are handled, then stops. Resolves to how many were. */
  async stopAfter(count: number): Promise<number> {
    const { sdk, ledger } = current();
    for (let seen = -1, seenAt = 0; ledger.received < count; await sleep(1)) {
      if (ledger.received > seen) [seen, seenAt] = [ledger.received, performance.now()];
      if (performance.now() - seenAt > SILENCE_MS_MAX)
        throw wrongData(`only ${seen} of ${count} messages came`);
    }
    await sdk.stop();
    return ledger.received;
  },

  received: (): Promise<number> => Promise.resolve(current().ledger.received),
  arrivals: (): Promise<Float64Array> => Promise.resolve(current().ledger.arrivals),
  remaining: (): ReturnType<Sdk["remaining"]> => current().sdk.remaining(),
};

export type ClientMethods = typeof methods;
serve(methods);
