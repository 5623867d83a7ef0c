import { isAbsolute } from "node:path";
import { Backup, ErrorCode, PurgeTopic, ResumeTimers } from "@varve/protocol";
import { answerOrFailure, type Failure, invalidRequest } from "./errors.ts";
import type { Answer, Handler } from "./handler.ts";

const NOT_LOCAL: Failure = {
  errorCode: ErrorCode.CLUSTER_AUTHORIZATION_FAILED,
  errorMessage:
    "A backup writes to the broker's machine, so only a client on a loopback address may ask for one. Run it on that machine, and connect to 127.0.0.1.",
};
const NOT_A_PATH = invalidRequest("Give the backup's directory as an absolute path.");

export const purgeTopic: Handler<typeof PurgeTopic> = {
  api: PurgeTopic,

  handle: ({ topic }, { broker }) =>
    answerOrFailure(async () => {
      await broker.topics.purge(topic);
      return {};
    }),
};

export const backup: Handler<typeof Backup> = {
  api: Backup,

  async handle({ directory }, { broker, fromLoopback }): Promise<Answer<typeof Backup>> {
    if (!fromLoopback) return { body: NOT_LOCAL };
    // A relative one would start from the server's working directory, not the client's.
    if (!isAbsolute(directory) || directory.includes("\0")) return { body: NOT_A_PATH };
    return answerOrFailure(() => broker.backUp(directory));
  },
};

export const resumeTimers: Handler<typeof ResumeTimers> = {
  api: ResumeTimers,

  handle: (_, { broker: { timers } }) =>
    answerOrFailure(async () => {
      const wasPaused = timers.paused;
      await timers.resume();
      return { wasPaused };
    }),
};
