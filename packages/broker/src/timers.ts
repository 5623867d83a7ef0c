import type { Engine } from "./engine/engine.ts";
import { encodeValue, KIND, stateKey } from "./state.ts";
import type { Timers } from "./types.ts";

const PAUSED_KEY = stateKey(KIND.timersPaused);

export async function pauseTimers(engine: Engine): Promise<void> {
  await engine.commit({
    state: [{ key: PAUSED_KEY, value: encodeValue(true) }],
    reserve: "progress",
  });
}

export async function loadTimers(engine: Engine): Promise<Timers> {
  let paused = (await engine.get(PAUSED_KEY)) !== undefined;
  return {
    get paused(): boolean {
      return paused;
    },
    async resume(): Promise<void> {
      await engine.commit({
        state: paused ? [{ key: PAUSED_KEY, value: undefined }] : [],
        reserve: "progress",
      });
      paused = false;
    },
  };
}
