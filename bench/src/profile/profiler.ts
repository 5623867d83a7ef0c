// Loaded into the broker's process, ahead of the command, so that a profile can cover one stretch.

import type { Profiler } from "node:inspector";
import { Session } from "node:inspector/promises";
import { serve } from "../harness/worker.ts";

const session = new Session();
session.connect();

const methods = {
  async start(): Promise<void> {
    await session.post("Profiler.enable");
    await session.post("Profiler.start");
  },
  stop: async (): Promise<Profiler.Profile> => (await session.post("Profiler.stop")).profile,
};

export type ProfilerMethods = typeof methods;
serve(methods);
