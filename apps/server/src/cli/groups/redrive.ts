import { setTimeout as sleep } from "node:timers/promises";
import type { Affected, DeadLetterFilter, Groups } from "@varve/client";
import { counted } from "../../text/terminal.ts";
import { remark } from "../output.ts";

const PROGRESS_MS = 1000;
const ROOM_POLL_MS = 200;

export interface Redrive {
  readonly topic: string;
  readonly group: string;
  readonly filter: DeadLetterFilter;
  /** Whether to go on until the group has had room for them all. */
  readonly wait: boolean;
}

/** Redrives, and says on stderr each second how far it has got. */
export async function redriveWithProgress(groups: Groups, redrive: Redrive): Promise<Affected> {
  const { topic, group, filter, wait } = redrive;
  const startedAt = new Date();
  const deadNow = async (): Promise<number> =>
    (await groups.list(topic)).find((each) => each.group === group)?.deadLetters ?? 0;

  const { matched } = await groups.redrive(topic, group, { ...filter, dryRun: true });
  let done = 0;
  /** The group's dead letters when the call under way began. Their fall is that call's progress. */
  let deadBefore: number | undefined;
  let finished = false;
  const tell = async (): Promise<void> => {
    const [before, earlier] = [deadBefore, done];
    const during = before === undefined ? 0 : Math.max(before - (await deadNow()), 0);
    const sofar = Math.min(earlier + during, matched).toLocaleString("en");
    if (!finished) remark(`Redriven ${sofar} of ${counted(matched, "dead letter")}.`);
  };
  const progress = setInterval(() => void tell().catch(() => {}), PROGRESS_MS);

  try {
    // Later rounds leave out those that were redriven and have died again.
    for (let until = filter.until; ; until ??= startedAt) {
      deadBefore = await deadNow();
      const round = await groups.redrive(topic, group, { ...filter, until });
      deadBefore = undefined;
      done += round.done;
      const left = round.matched - round.done;
      if (left === 0 || !wait) return { matched: done + left, done };
      await sleep(ROOM_POLL_MS);
    }
  } finally {
    finished = true;
    clearInterval(progress);
  }
}
