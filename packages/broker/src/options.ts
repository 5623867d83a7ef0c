import { randomBytes } from "node:crypto";
import { type Clock, systemClock } from "@varve/store";
import type { Engine } from "./engine/engine.ts";
import type { FileEngineOptions } from "./engine/file/settings.ts";
import { batchLimit, cleanupRate } from "./engine/limits.ts";
import type { MemoryEngineOptions } from "./engine/memory/memory-engine.ts";
import { wholeNumber } from "./errors.ts";
import { type BrokerEvent, emitWarning } from "./events.ts";
import { PARTITIONS_PER_TOPIC_MAX } from "./topics/rules.ts";

export interface BrokerOptions extends Partial<FileEngineOptions>, MemoryEngineOptions {
  /** Default `file`, which needs `dataDir`. An engine of your own is the broker's to close. */
  readonly engine?: "file" | "memory" | Engine | undefined;
  /** Whether `send` and `topics.ensure` create a missing topic. Default true. */
  readonly autoCreateTopics?: boolean | undefined;
  /** Default 1. */
  readonly defaultPartitions?: number | undefined;
  /** Time between passes of retention, compaction and reclaiming. Default 30 s. */
  readonly cleanupIntervalMs?: number | undefined;
}

export interface BrokerSettings {
  readonly autoCreateTopics: boolean;
  readonly defaultPartitions: number;
  readonly maxBatchBytes: number;
  readonly cleanupIntervalMs: number;
  readonly cleanupBytesPerSecond: number;
  readonly onEvent: (event: BrokerEvent) => void;
  readonly clock: Clock;
  readonly randomBytes: (count: number) => Uint8Array;
}

export function brokerSettings(options: BrokerOptions): BrokerSettings {
  const { defaultPartitions = 1, cleanupIntervalMs = 30_000 } = options;
  return {
    autoCreateTopics: options.autoCreateTopics ?? true,
    defaultPartitions: wholeNumber(
      "defaultPartitions",
      defaultPartitions,
      1,
      PARTITIONS_PER_TOPIC_MAX,
    ),
    maxBatchBytes: batchLimit(options.maxBatchBytes),
    cleanupIntervalMs: wholeNumber("cleanupIntervalMs", cleanupIntervalMs, 1, 2 ** 31 - 1),
    cleanupBytesPerSecond: cleanupRate(options.cleanupBytesPerSecond),
    onEvent: options.onEvent ?? emitWarning,
    clock: options.clock ?? systemClock,
    randomBytes: options.randomBytes ?? randomBytes,
  };
}
