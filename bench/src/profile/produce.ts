import type { Profiler } from "node:inspector";
import { Contender } from "../harness/rounds.ts";
import type { Session } from "../harness/session.ts";
import { Worker } from "../harness/worker.ts";
import { startVarve, varveCommand } from "../peers/varve.ts";
import { measureGenerator, warmUp } from "../rows/produce/round.ts";
import { FULL, QUICK } from "../rows/produce/workload.ts";
import type { ProfilerMethods } from "./profiler.ts";

const PROFILER = new URL("./profiler.js", import.meta.url);

/** Varve alone under B1's load: one round without the profiler, and one whose timed part it covers. */
export async function profileProduce(
  session: Session,
  onProfile: (profile: Profiler.Profile) => void,
): Promise<void> {
  const workload = session.quick ? QUICK : FULL;
  await using scratch = session.scratch();
  const child = new Worker<ProfilerMethods>("Varve", PROFILER, varveCommand(scratch.path));
  await using broker = await startVarve(scratch.path, child);
  const subject = { broker, topicConfig: {} };
  await warmUp(subject, workload);

  await new Contender("Varve", () => measureGenerator(session, subject, workload)).round();
  await new Contender("Varve, profiled", () =>
    measureGenerator(session, subject, workload, async (timed) => {
      await child.call("start");
      const sample = await timed();
      onProfile(await child.call("stop"));
      return sample;
    }),
  ).round();
}
