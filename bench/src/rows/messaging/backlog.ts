import { wrongData } from "../../harness/errors.ts";
import { privateBytes } from "../../harness/proc.ts";
import { Resources } from "../../harness/resources.ts";
import type { Suite } from "../../harness/session.ts";
import { atMost, compare } from "../../harness/statistics.ts";
import { count, GIB, MIB, secondsSince } from "../../harness/units.ts";
import type { RunningBroker } from "../../peers/broker.ts";
import { startVarve, varveArguments } from "../../peers/varve.ts";
import type { Sending } from "./sdk.ts";
import { type Client, startBroker, startClient } from "./systems.ts";

const LIMIT_MIB = 512;
const SAMPLE_MS = 50;
const MESSAGE_BYTES = 32;
const CONCURRENCY = 64;
const DELAY_MS = 86_400_000;
const SENDING: Sending = { senders: 4, messagesAtOnce: 2500 };

/** Twice `consumed` is sent beyond the backlog, since a consumer runs on a little as it stops. */
const FULL = { timers: 10_000_000, backlog: 10_000_000, consumed: 500_000 };
const QUICK = { timers: 50_000, backlog: 50_000, consumed: 10_000 };

/** B14: whether what waits, waits on disk. */
export const backlogSuite: Suite = {
  rows: ["B14"],
  programs: [],
  diskBytes: 6 * GIB,
  async measure(session) {
    const { timers, backlog, consumed } = session.quick ? QUICK : FULL;
    const sent = backlog + 2 * consumed;
    await using resources = new Resources();
    const broker = await startBroker("Varve", session, resources);
    const client = await startClient("Varve", broker, resources, MESSAGE_BYTES);

    const filling = await peakMib(broker, "Filling", async () => {
      await client.call("delay", timers, SENDING, DELAY_MS);
      await client.call("sendKeyed", sent, SENDING);
      await broker.caughtUp();
    });
    let handled = 0;
    const consuming = await peakMib(broker, "Consuming", async () => {
      await client.call("consume", CONCURRENCY);
      handled = await client.call("stopAfter", consumed);
    });
    if (sent - handled < backlog) throw wrongData("the consumer ran on into the backlog");

    await client.kill();
    await broker.child.kill();
    const restarted = resources.use(await startVarve(broker.directory));
    const recovered = await peakMib(restarted, "Restarted", async () => {
      await checkHolds(await startClient("Varve", restarted, resources), sent - handled, timers);
      await restarted.caughtUp();
    });

    const peaks = {
      "while filling": filling,
      "while consuming": consuming,
      "after `kill -9`": recovered,
    };
    const comparisons = Object.entries(peaks).map(([when, peak]) =>
      compare({
        measure: `Private memory with timers and a backlog, ${when}, MiB`,
        peer: "The limit",
        ours: [peak],
        theirs: [LIMIT_MIB],
        target: atMost(1),
      }),
    );
    const setup = [
      `One round: ${count(timers)} timers and ${count(sent)} messages, with values of ${MESSAGE_BYTES} bytes; ${count(handled)} messages were consumed.`,
      `Varve: \`varve ${varveArguments("DIR").join(" ")}\`, and the SDK's defaults.`,
    ];
    return [{ row: "B14", comparisons, setup }];
  },
};

/** The most private memory seen in the broker's process during `work`. */
async function peakMib(
  { child }: RunningBroker,
  title: string,
  work: () => Promise<void>,
): Promise<number> {
  const start = performance.now();
  let peak = privateBytes(child.pid);
  const sampler = setInterval(() => {
    const alive = child.process.exitCode === null && child.process.signalCode === null;
    if (alive) peak = Math.max(peak, privateBytes(child.pid));
  }, SAMPLE_MS);
  await work().finally(() => clearInterval(sampler));
  console.error(`  ${title}: ${Math.round(peak / MIB)} MiB, ${Math.round(secondsSince(start))} s`);
  return peak / MIB;
}

async function checkHolds(client: Client, messages: number, timers: number): Promise<void> {
  const held = await client.call("remaining");
  if (held.messages === messages && held.timers === timers) return;
  throw wrongData(
    `Varve holds ${held.messages} messages of ${messages}, and ${held.timers} timers of ${timers}`,
  );
}
