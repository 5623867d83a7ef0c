import { RunningBroker } from "./broker.ts";
import type { Engine } from "./engine/engine.ts";
import { openFileEngine } from "./engine/file/open.ts";
import { openMemoryEngine } from "./engine/memory/memory-engine.ts";
import { invalidArgument } from "./errors.ts";
import { type BrokerOptions, brokerSettings } from "./options.ts";
import type { Broker } from "./types.ts";

/** Opens a broker in this process, recovering its data directory if need be. */
export async function openBroker(options: BrokerOptions = {}): Promise<Broker> {
  const settings = brokerSettings(options);
  // On the steady clock, so that no step of the time of day ages what is stored.
  const engine = await openEngine({ ...options, clock: settings.clock });
  try {
    return await RunningBroker.open(engine, settings);
  } catch (error) {
    await engine.close().catch(() => {});
    throw error;
  }
}

async function openEngine(options: BrokerOptions): Promise<Engine> {
  const { engine = "file", dataDir } = options;
  if (typeof engine === "object") return engine;
  if (engine === "memory") return openMemoryEngine(options);
  if (engine !== "file") throw invalidArgument("engine", engine, '"file", "memory" or an Engine');
  if (dataDir === undefined)
    throw invalidArgument("dataDir", dataDir, 'a path, or engine: "memory"');
  return openFileEngine({ ...options, dataDir });
}
