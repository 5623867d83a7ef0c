import { join, resolve, sep } from "node:path";
import { type Backup, type CommitLog, type DiskLock, StoreError } from "@varve/store";
import { describe } from "@varve/store/internal";
import { BrokerError, closedError } from "../../errors.ts";
import type { Progress } from "../../events.ts";
import type * as Api from "../engine.ts";
import { checkCommit, ENTRY_OVERHEAD_BYTES } from "../limits.ts";
import type { FileEngineStats } from "../stats.ts";
import { Core } from "./core.ts";
import { NAMES } from "./directory.ts";
import { busy, hasCode, isUnusable, translate } from "./errors.ts";
import { findRecords } from "./find.ts";
import { discard, firstSentence } from "./indexes/open.ts";
import { brokerKey, SPACE } from "./key-spaces.ts";
import { readBatches } from "./read.ts";
import { rewrite } from "./reclaim/move.ts";
import { statsOf } from "./stats.ts";

/** An index that fails again this soon after it was mended is on a disk that needs a person. */
const MENDINGS_IN_A_ROW_MAX = 3;
const IN_A_ROW_MS = 60_000;

/** The engine's face: it checks calls, types their errors, and replaces a core whose index has failed. */
export class FileEngine implements Api.Engine {
  readonly id: string;
  readonly maxBatchBytes: number;
  readonly maxCommitBytes: number;
  recovering: Progress | undefined;
  readonly #log: CommitLog;
  readonly #lock: DiskLock | undefined;
  readonly #closed = new AbortController();
  #core: Core;
  #mending: Promise<void> | undefined;
  #mendedAt: number[] = [];
  #failure: Error | undefined;
  #closing: Promise<void> | undefined;

  /** It closes the log and releases `lock` when it closes. */
  constructor(core: Core, lock: DiskLock | undefined) {
    const { log } = core;
    this.id = log.id;
    this.maxBatchBytes = log.maxPayloadBytes - ENTRY_OVERHEAD_BYTES;
    this.maxCommitBytes = log.maxCommitBytes;
    this.#log = log;
    this.#lock = lock;
    this.#core = core;
    this.#watch(core);
  }

  commit(commit: Api.Commit): Promise<Api.Committed> {
    this.#requireUsable();
    if (this.#mending) throw busy("The indexes are being rebuilt");
    checkCommit(commit, this);
    return this.#core.committer.commit(commit);
  }

  rewrite(id: Api.PartitionId, rewrites: readonly Api.Rewrite[]): Promise<void> {
    return this.#use((core) => {
      const batches = rewrites.map(({ bytes }) => ({ batch: { bytes } }));
      checkCommit({ batches }, this);
      return rewrite(core, id, rewrites);
    });
  }

  topicIds(): number[] {
    return this.#core.partitions.topicIds();
  }

  offsets(id: Api.PartitionId): Api.PartitionOffsets {
    return this.#core.committer.offsets(id);
  }

  summary(id: Api.PartitionId): Promise<Api.PartitionSummary> {
    return this.#use(async ({ indexes, partitions }) => {
      await indexes.sweep(id);
      const bounds = partitions.queue.bounds(id.topicId, id.partition);
      return { sizeBytes: bounds?.payloadBytes ?? 0, maxTimestamp: bounds?.maxTimestamp };
    });
  }

  list(id: Api.PartitionId, offset: number, limit: number): Promise<Api.BatchInfo[]> {
    return this.#use(async ({ partitions }) => {
      const { start, end } = partitions.offsets(id);
      const limits = { endOffset: end, entriesMax: limit };
      const found = await partitions.queue.read(
        id.topicId,
        id.partition,
        Math.max(offset, start),
        limits,
      );
      return found.map(({ baseOffset, offsetCount, payloadBytes, storeTime }) => ({
        baseOffset,
        offsetCount,
        sizeBytes: payloadBytes,
        storeTime,
      }));
    });
  }

  read(id: Api.PartitionId, range: Api.ReadRange): Promise<Api.BatchLease> {
    return this.#use((core) => readBatches(core, id, range));
  }

  offsetAtTime(id: Api.PartitionId, time: number, offset: number): Promise<number | undefined> {
    return this.#use(async ({ partitions }) => {
      const { start, end } = partitions.offsets(id);
      const from = Math.max(offset, start);
      if (from >= end) return undefined;
      return (await partitions.queue.findByTime(id.topicId, id.partition, time, from))?.baseOffset;
    });
  }

  find(query: Api.FindQuery): Promise<Api.FoundRecords> {
    return this.#use((core) => findRecords(core, core.indexes.keys, query));
  }

  get(key: Uint8Array): Promise<Buffer | undefined> {
    return this.#use(({ committer }) => committer.get(brokerKey(key)));
  }

  scan({ from, to, reverse, limit }: Api.StateRange): Promise<Api.StateEntry[]> {
    const range = {
      prefix: Buffer.of(SPACE.broker),
      gte: from && brokerKey(from),
      lt: to && brokerKey(to),
      reverse,
    };
    return this.#use(async ({ indexes }) => {
      const page = await indexes.state.page(range, limit);
      return page.map(({ key, value }) => ({ key: key.subarray(1), value }));
    });
  }

  reclaim(signal: AbortSignal): Promise<void> {
    return this.#use((core) => core.reclaim(signal));
  }

  async backUp(directory: string): Promise<Backup> {
    if (this.#closing) throw closedError();
    const { dataDir } = this.#core.settings;
    const target = resolve(directory);
    if ((target + sep).startsWith(dataDir + sep)) {
      const message = `The backup ${target} would lie within the data directory. Choose a place outside it.`;
      throw new BrokerError("BROKER_UNUSABLE_BACKUP", message);
    }
    try {
      // With asynchronous flush too, it holds everything acknowledged. A failed log still has a past.
      await this.#log.flush().catch(() => {});
      return await this.#log.backUp(join(target, NAMES.log));
    } catch (cause) {
      if (!(cause instanceof StoreError) || cause.code === "STORE_CLOSED") throw translate(cause);
      throw new BrokerError("BROKER_UNUSABLE_BACKUP", cause.message, { cause });
    }
  }

  stats(): FileEngineStats {
    return statsOf(this.#core);
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Runs a call on a sound core: again on the next, if this one's index fails under it. */
  async #use<Result>(call: (core: Core) => Promise<Result>): Promise<Result> {
    for (;;) {
      if (this.#mending) await this.#mending;
      this.#requireUsable();
      const core = this.#core;
      try {
        return await call(core);
      } catch (error) {
        if (isUnusable(error) || hasCode(error, "INDEX_WRITE_FAILED")) core.indexes.fail(error);
        const replaced = this.#mending !== undefined || this.#core !== core;
        if (!replaced) throw this.#closing ? closedError() : translate(error);
      }
    }
  }

  #requireUsable(): void {
    if (this.#closing) throw closedError();
    if (this.#failure) throw this.#failure;
  }

  #watch(core: Core): void {
    const { indexes, committer } = core;
    indexes.onFailure = (cause): void => {
      if (this.#closing) return;
      // Its owner may have missed a commit that the log has, and only a new start tells it.
      this.#failure = committer.stopped;
      if (this.#failure) return;
      this.recovering = {
        phase: "rebuilding",
        doneBytes: 0,
        totalBytes: this.#log.pointers.committed,
      };
      this.#mending = this.#mend(core, cause)
        .catch((error: unknown) => this.#giveUp(error))
        .then(() => {
          this.#mending = this.recovering = undefined;
          if (this.#core !== core) this.#watch(this.#core);
        });
    };
    if (indexes.failure !== undefined) indexes.onFailure(indexes.failure);
  }

  async #mend(old: Core, cause: unknown): Promise<void> {
    const { settings } = old;
    await old.close(busy("The indexes are being rebuilt"));
    const now = settings.clock.monotonic();
    this.#mendedAt = [...this.#mendedAt.filter((at) => now - at < IN_A_ROW_MS), now];
    if (this.#mendedAt.length > MENDINGS_IN_A_ROW_MAX) throw cause as Error;
    if (isUnusable(cause)) await discard(settings, cause);
    const message = `${firstSentence(translate(cause))}. Sends are refused until the indexes are recovered from the log.`;
    settings.onEvent({ level: "error", code: "index-failed", message });
    this.#core = await Core.open(this.#log, settings, {
      signal: this.#closed.signal,
      onProgress: (progress) => (this.recovering = progress),
    });
  }

  #giveUp(cause: unknown): void {
    if (this.#closing) return;
    const message = `The indexes cannot be recovered (${describe(cause)}). The log is untouched; check the disk, and start the broker again.`;
    this.#failure = new BrokerError("BROKER_STORAGE_FAILED", message, { cause });
    this.#core.settings.onEvent({ level: "error", code: "writing-stopped", message });
  }

  async #close(): Promise<void> {
    this.#closed.abort(closedError());
    try {
      await this.#mending;
      await this.#core.close(closedError());
      await this.#log.close();
    } catch (error) {
      throw translate(error);
    } finally {
      await this.#lock?.release();
    }
  }
}
