import { setTimeout as sleep } from "node:timers/promises";
import { alternate, Contender } from "../../harness/rounds.ts";
import type { Suite } from "../../harness/session.ts";
import { atLeast } from "../../harness/statistics.ts";
import { figure, GIB } from "../../harness/units.ts";
import { deleteTopic } from "../../load/topic.ts";
import { startVarve, varveArguments } from "../../peers/varve.ts";
import { measureGenerator, warmUp } from "../produce/round.ts";
import { FULL, QUICK } from "../produce/workload.ts";
import { requestsFor, whileWatched } from "./visitor.ts";

/** The difference that is looked for is no larger than that between two rounds. */
const ROUNDS = 7;
/** B1's rounds can end before the console's second poll, and would mostly measure its opening. */
const ROUND_BYTES = 6 * GIB;
const WARM_UP_MS = 3000;

/** B15: what an open console costs B1. */
export const consoleSuite: Suite = {
  rows: ["B15"],
  programs: [],
  diskBytes: 12 * GIB,
  async measure(session) {
    const workload = session.quick ? QUICK : { ...FULL, bytes: ROUND_BYTES };
    const rounds = session.quick ? session.rounds : ROUNDS;
    await using scratch = session.scratch();
    await using varve = await startVarve(scratch.path);
    const url = /Console +(http:\S+)/.exec(varve.child.output)?.[1] ?? "";
    const discard = async (topic: string): Promise<void> => {
      await deleteTopic(varve.port, topic);
      await fetch(`${url}/api/v1/storage/cleanup`, { method: "POST" });
    };
    // Keys are not counted: reclaiming a deleted topic drops key files, and indexes what it moves.
    const subject = { broker: { ...varve, discard, indexedKeys: undefined }, topicConfig: {} };
    await warmUp(subject, workload);

    // The first visit also loads and compiles the API's code, which a console pays for once.
    await measureGenerator(
      session,
      subject,
      { ...workload, bytes: workload.warmUpBytes },
      (timed) =>
        whileWatched(url, () => Promise.all([timed(), sleep(WARM_UP_MS)]).then(([rates]) => rates)),
    );

    const alone = new Contender("Varve, with no console", () =>
      measureGenerator(session, subject, workload),
    );
    const watched = new Contender("Varve, watched", () =>
      measureGenerator(session, subject, workload, (timed) => whileWatched(url, timed)),
    );
    await alternate([alone, watched], rounds);

    const { streams, polls } = requestsFor("TOPIC");
    const listed = (paths: string[]): string => paths.map((path) => `\`${path}\``).join(", ");
    return [
      {
        row: "B15",
        comparisons: [
          watched.against(
            alone,
            "MB/s",
            "Batched produce with a console open, MB/s",
            atLeast(0.95),
          ),
          watched.against(alone, "CPU s/GB", "Broker CPU with a console open, s per GB"),
        ],
        setup: [
          `${rounds} rounds of ${figure(workload.bytes / GIB)} GiB, with B1's load.`,
          `Varve: \`varve ${varveArguments("DIR").join(" ")}\`.`,
          `Streams: ${listed(streams)}. Asked for every 2 s: ${listed(polls)}.`,
        ],
      },
    ];
  },
};
