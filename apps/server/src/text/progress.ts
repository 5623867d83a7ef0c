import type { Progress } from "@varve/broker";
import { sized } from "./terminal.ts";

/** Less than this is over before it could be read. */
const WORTH_TELLING_BYTES = 1024 * 1024;
const PAUSE_MS = 1000;
const DOING = {
  rebuilding: "Rebuilding the indexes",
  replaying: "Bringing the indexes up to date",
};

/** Tells of a recovery: at its start, at its end, and between them each new percent, once a second. */
export function tellProgress(tell: (sentence: string) => void): (progress: Progress) => void {
  let last = { percent: -1, at: -Infinity };
  return ({ phase, doneBytes, totalBytes }) => {
    const now = { percent: Math.floor((100 * doneBytes) / totalBytes), at: performance.now() };
    if (totalBytes < WORTH_TELLING_BYTES || now.percent === last.percent) return;
    // After the end of one recovery, the next report is the start of another.
    if (now.percent < 100 && last.percent < 100 && now.at - last.at < PAUSE_MS) return;
    last = now;
    tell(`${DOING[phase]}: ${now.percent}% of ${sized(totalBytes)} of log.`);
  };
}
