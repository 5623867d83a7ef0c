import { check, checkOptions, NUMBER, PATH } from "../arguments.ts";
import type { ByteRange, DiskLock } from "../disk/disk.ts";
import { closedError, ioError, StoreError, truncatedError, writeFailed } from "../errors.ts";
import { backUp } from "../maintenance/backup.ts";
import { removeSegment, sealedSegmentAt } from "../maintenance/remove.ts";
import { requireCommitBoundary } from "../maintenance/truncation-point.ts";
import { readFrame } from "../read/frame.ts";
import { HeldLeases } from "../read/held-leases.ts";
import { iterate } from "../read/iterate.ts";
import { leaseFrames } from "../read/lease.ts";
import { Source } from "../read/source.ts";
import { verify } from "../read/verify.ts";
import { discardFrom, resumeAt } from "../recovery/cut.ts";
import type { Recovered } from "../recovery/recover.ts";
import { Serial } from "../serial.ts";
import { Signal } from "../signal.ts";
import { limitsFor } from "../write/limits.ts";
import { SyncMeter } from "../write/sync-meter.ts";
import { Writer } from "../write/writer.ts";
import type { LogContext } from "./context.ts";
import { REMOVE } from "./shapes.ts";
import { segmentStats } from "./stats.ts";
import type * as Api from "./types.ts";

/** Joins the writing and the reading side, and runs whatever changes the files one at a time. */
export class Log implements Api.CommitLog {
  readonly id: string;
  readonly recovery: Api.Recovery;
  readonly maxPayloadBytes: number;
  readonly maxCommitBytes: number;
  readonly #context: LogContext;
  readonly #lock: DiskLock;
  readonly #source: Source;
  readonly #leases = new HeldLeases();
  readonly #meter = new SyncMeter();
  readonly #maintenance = new Serial();
  readonly #changes = {
    signal: new Signal(),
    truncations: [] as number[],
    failure: () => this.#failure ?? this.#writer?.failure,
  };
  #writer: Writer | undefined;
  #failure: StoreError | undefined;
  #truncationsUnderWay = 0;
  #commits = 0;
  #closing: Promise<void> | undefined;

  static async open(recovered: Recovered, lock: DiskLock): Promise<Log> {
    const log = new Log(recovered, lock);
    if (!recovered.context.settings.readOnly) await log.#startWriter();
    void log.#source.openAhead();
    return log;
  }

  private constructor({ context, recovery }: Recovered, lock: DiskLock) {
    const limits = limitsFor(context.settings);
    this.id = context.logId.toString("hex");
    this.recovery = recovery;
    this.maxPayloadBytes = limits.payloadBytes;
    this.maxCommitBytes = limits.commitBytes;
    this.#context = context;
    this.#lock = lock;
    this.#source = new Source(context);
  }

  get pointers(): Api.Pointers {
    return { ...this.#context.pointers };
  }

  segmentAt(position: number): ByteRange | undefined {
    check("The position", position, NUMBER);
    const segment = this.#context.table.at(position);
    return segment && { start: segment.start, end: segment.end };
  }

  get allocatedEnd(): number {
    return this.#writer?.allocatedEnd ?? this.#context.pointers.written;
  }

  get full(): boolean {
    return this.#writer?.full ?? false;
  }

  async append(payload: Api.Payload, options?: Api.AppendOptions): Promise<number> {
    const { positions, end } = await this.appendAll([payload], options);
    return positions[0] ?? end;
  }

  appendAll(payloads: readonly Api.Payload[], options?: Api.AppendOptions): Promise<Api.Appended> {
    return this.#write((writer) => writer.append(payloads, options, this.#countCommit));
  }

  flush(): Promise<void> {
    return this.#write((writer) => writer.flush());
  }

  roll(): Promise<void> {
    return this.#write((writer) => writer.roll());
  }

  read(position: number): Promise<Api.Frame> {
    return this.#unlessTruncated(readFrame(this.#source, position));
  }

  lease(locations: readonly Api.FrameLocation[]): Promise<Api.Lease> {
    return this.#leases.grant(
      locations,
      this.#unlessTruncated(leaseFrames(this.#source, locations)),
    );
  }

  frames(options: Api.IterateOptions = {}): AsyncIterableIterator<Api.Frame> {
    return iterate(this.#source, this.#changes, options);
  }

  verify(): Promise<Api.Damage[]> {
    return this.#maintain("verify the log", () => verify(this.#context, this.#requireOpen));
  }

  async backUp(directory: string): Promise<Api.Backup> {
    check("The backup's directory", directory, PATH);
    return this.#maintain(`back up to ${directory}`, () =>
      backUp(this.#source, directory, this.#requireOpen),
    );
  }

  async removeSegment(start: number, options: Api.RemoveOptions = {}): Promise<void> {
    check("The segment's start", start, NUMBER);
    checkOptions("removeSegment", options, REMOVE);
    return this.#maintain(`remove segment ${start}`, async () => {
      const writer = this.#requireWriter();
      const segment = sealedSegmentAt(this.#context, start);
      if (this.#context.pointers.flushed < segment.end) await writer.syncWritten();
      try {
        await removeSegment(this.#context, segment, options.archiveTo);
      } finally {
        // The space is free only once nobody has the file open.
        await Promise.all([this.#source.files.forget([segment]), writer.sealed()]);
        writer.spaceFreed();
      }
    });
  }

  async truncate(position: number): Promise<void> {
    check("The position", position, NUMBER);
    this.#truncationsUnderWay++;
    return this.#maintain(`truncate at ${position}`, async () => {
      const writer = this.#requireWriter();
      await writer.flush();
      await requireCommitBoundary(this.#source, position);
      const { clock, busyTimeoutMs: timeoutMs, directory } = this.#context.settings;
      const wait = { clock, timeoutMs, requireOpen: this.#requireOpen };
      await this.#leases.whenReleased(position, wait, () =>
        this.#cut(writer, position).catch((cause: unknown) => {
          // The decision may be on disk, and then the next recovery would discard new appends too.
          throw (this.#failure = writeFailed(directory, cause));
        }),
      );
    }).finally(() => {
      this.#truncationsUnderWay--;
      this.#changes.signal.notify();
    });
  }

  stats(): Api.LogStats {
    const { directory, flush, writePath, directIo } = this.#context.settings;
    const open = this.full ? "full" : "open";
    return {
      id: this.id,
      directory,
      state: this.#closing ? "closed" : this.#changes.failure() ? "failed" : open,
      flush: flush === "sync" ? "sync" : "async",
      writePath,
      directIo,
      pointers: this.pointers,
      segments: segmentStats(this.#context, this.#source.files, this.#writer?.writable ?? []),
      commits: this.#commits,
      syncs: this.#meter.stats(),
      recovery: this.recovery,
    };
  }

  close(): Promise<void> {
    this.#closing ??= this.#maintenance.run(() => this.#close());
    this.#leases.wake();
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  readonly #requireOpen = (): void => {
    if (this.#closing) throw closedError(this.#context.settings.directory);
  };

  readonly #countCommit = (): void => {
    this.#commits++;
  };

  async #startWriter(): Promise<void> {
    this.#writer = await Writer.open(this.#context, this.#meter, () =>
      this.#changes.signal.notify(),
    );
    this.#source.cache = this.#writer.cache;
  }

  /** Not async: the caller gets the writer's own promise, and so hears of failures in order. */
  #write<T>(call: (writer: Writer) => Promise<T>): Promise<T> {
    try {
      this.#requireOpen();
      if (this.#truncationsUnderWay > 0) {
        throw new StoreError("STORE_BUSY", "The log is being truncated. Append once that is done.");
      }
      return call(this.#requireWriter());
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  /** A read that a truncation overtakes finds erased bytes, and those are not damage. */
  #unlessTruncated<T>(reading: Promise<T>): Promise<T> {
    const { truncations } = this.#changes;
    const seen = truncations.length;
    return reading.catch((error: unknown) => {
      const cut = Math.min(...truncations.slice(seen));
      const erased = error instanceof StoreError && (error.position ?? -1) >= cut;
      throw erased ? truncatedError(cut) : error;
    });
  }

  #requireWriter(): Writer {
    const failure = this.#changes.failure();
    if (failure) throw failure;
    if (this.#writer) return this.#writer;
    throw new StoreError(
      "STORE_READ_ONLY",
      "The log was opened read-only. Open it without readOnly.",
    );
  }

  async #maintain<T>(doing: string, task: () => Promise<T>): Promise<T> {
    this.#requireOpen();
    return this.#maintenance.run(task).catch((error: unknown) => {
      throw ioError(doing, error);
    });
  }

  /** Truncation is a recovery with a chosen end: the writer stops, and a new one starts. */
  async #cut(writer: Writer, position: number): Promise<void> {
    const { pointers, table } = this.#context;
    const moveTo = (end: number): void => {
      pointers.written = pointers.committed = pointers.flushed = end;
    };
    this.#writer = this.#source.cache = undefined;
    await writer.close();
    const blankFrom = pointers.written;
    const affected = table.within({ start: position, end: Infinity });
    moveTo(position);
    this.#changes.truncations.push(position);
    await discardFrom(this.#context, position, blankFrom);
    await this.#source.files.forget(affected);
    moveTo(await resumeAt(this.#context, position));
    await this.#startWriter();
  }

  async #close(): Promise<void> {
    const { checkpoints, pointers, settings } = this.#context;
    try {
      await this.#writer?.close();
      if (this.#writer && !this.#changes.failure()) await checkpoints.advance(pointers.flushed);
    } catch (error) {
      throw ioError(`close the log in ${settings.directory}`, error);
    } finally {
      const closed = this.#source.close();
      this.#changes.signal.notify();
      await closed;
      await this.#lock.release();
    }
  }
}
