import { access, constants, mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { type Broker, type BrokerOptions, type Progress, openBroker } from "@varve/broker";
import type { Logger } from "pino";
import type { Settings } from "./config/settings.ts";
import { isDatabase } from "./config/values.ts";
import { ServerError, codeOf, messageOf } from "./errors.ts";
import { tellProgress } from "./text/progress.ts";

interface OpenOptions {
  readonly logger: Logger;
  readonly signal: AbortSignal | undefined;
  readonly clock: BrokerOptions["clock"];
  readonly onProgress: (progress: Progress) => void;
  /** These two are for a database: see `SqlEngineOptions`. */
  readonly onStandby: (reason: string) => void;
  readonly onLapse: (reason: string) => void;
}

/** Opens the broker that `settings` describe, and logs its events and its recoveries. */
export async function openConfiguredBroker(
  settings: Settings,
  { logger, signal, clock, onProgress, onStandby, onLapse }: OpenOptions,
): Promise<Broker> {
  const options = brokerOptions(settings);
  if (settings.engine === "file" && options.archiveDir) await checkArchive(options.archiveDir);

  const tell = tellProgress((sentence) => logger.info({ code: "recovery-progress" }, sentence));
  return openBroker({
    ...options,
    engine: await engineOf(settings, { onStandby, onLapse }),
    signal,
    clock,
    onEvent: ({ level, message, ...fields }) => logger[level](fields, message),
    onProgress(progress) {
      tell(progress);
      onProgress(progress);
    },
  });
}

/** The SQL engine is loaded only by a server that has a database. */
export async function engineOf(
  { engine, tablePrefix, createTables, lease }: Settings,
  hooks: Partial<Pick<OpenOptions, "onStandby" | "onLapse">>,
): Promise<BrokerOptions["engine"]> {
  if (!isDatabase(engine)) return engine;
  const { sqlEngine } = await import("@varve/sql");
  return sqlEngine({ url: engine, tablePrefix, createTables, leaseMs: lease, ...hooks });
}

function brokerOptions(settings: Settings): BrokerOptions {
  return {
    dataDir: resolve(settings.dataDir),
    memoryLimitBytes: settings.memoryLimit,
    flush: settings.flush,
    segmentBytes: settings.segmentSize,
    index: settings.index,
    indexCacheBytes: settings.indexCacheSize,
    checkpointIntervalMs: settings.checkpointInterval,
    checkpointBytes: settings.checkpointSize,
    cleanupIntervalMs: settings.cleanupInterval,
    cleanupBytesPerSecond: settings.cleanupRate,
    archiveDir: settings.archiveDir && resolve(settings.archiveDir),
    autoCreateTopics: settings.autoCreateTopics,
    defaultPartitions: settings.defaultPartitions,
    maxBatchBytes: settings.maxBatchSize,
    delayLevelsMs: settings.delayLevels,
    checkBackAfterMs: settings.checkBackAfter,
    checkBackIntervalMs: settings.checkBackInterval,
    checkBackTimes: settings.checkBackTimes,
    firstRebalanceDelayMs: settings.firstRebalanceDelay,
  };
}

/** Otherwise a wrong path would show only days later, when the first segment dies. */
async function checkArchive(directory: string): Promise<void> {
  try {
    await mkdir(directory, { recursive: true });
    await access(directory, constants.W_OK);
  } catch (cause) {
    const message =
      `Cannot write to the archive ${directory} (${codeOf(cause) ?? messageOf(cause)}); ` +
      "check its path and permissions, or correct --archive-dir.";
    throw new ServerError("SERVER_UNUSABLE_ARCHIVE", message, { cause });
  }
}
