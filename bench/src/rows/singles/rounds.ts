import { cpuSeconds } from "../../harness/proc.ts";
import type { Sample } from "../../harness/rounds.ts";
import type { Session } from "../../harness/session.ts";
import { secondsSince } from "../../harness/units.ts";
import { VALUE_BYTES } from "../../load/batches.ts";
import type { System } from "./peers.ts";
import { SENDERS } from "./senders.ts";

const WARM_UP_STEP_SECONDS = 3;

export type Measure = "messages a second" | "broker µs" | "client µs";

/** How many messages last so long, in a multiple of the senders. */
export function lasting(seconds: number, rate: number): number {
  return Math.ceil((seconds * rate) / SENDERS) * SENDERS;
}

/** Sends for about so long, and resolves to the rate that it ended at. */
export async function warmUp(system: System, queues: number, seconds: number): Promise<number> {
  let rate = 0;
  for (let left = seconds; left > seconds / 10;) {
    const messages = Math.max(8 * SENDERS, lasting(Math.min(left, WARM_UP_STEP_SECONDS), rate));
    const round = await system.senders.prepare(queues, messages);
    const took = await round.send();
    rate = messages / took;
    left -= took;
  }
  return rate;
}

export async function measureRound(
  session: Session,
  { broker, senders, caughtUp }: System,
  queues: number,
  messages: number,
): Promise<Sample<Measure>> {
  const round = await senders.prepare(queues, messages);
  // Twice, since Redis keeps each message in memory as well as in its log.
  const cacheBytes = session.quick ? 0 : 2 * messages * VALUE_BYTES;
  const sample = await session.undisturbed(cacheBytes, async () => {
    const [brokerMicros, clientMicros] = [cpuMeter(broker.pid), cpuMeter(senders.pid)];
    const sending = await round.send();
    const acknowledgedAt = performance.now();
    await caughtUp?.();
    return {
      "messages a second": messages / (sending + secondsSince(acknowledgedAt)),
      "broker µs": brokerMicros() / messages,
      "client µs": clientMicros() / messages,
    };
  });
  await round.check();
  return sample;
}

function cpuMeter(pid: number): () => number {
  const before = cpuSeconds(pid);
  return () => 1e6 * (cpuSeconds(pid) - before);
}
