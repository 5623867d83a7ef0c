import type { DiskLock } from "@varve/store";
import { Serial, Signal } from "@varve/store/internal";
import { checkFunction, checkOptions, takeBefore } from "../arguments.ts";
import { copyOf } from "../bytes.ts";
import { closed, IndexError, invalid, writeFailure } from "../errors.ts";
import { checkBytes, checkInteger, checkTime, MARK_BYTES_MAX, UINT32_MAX } from "../limits.ts";
import type { CheckpointOptions } from "../ordered/types.ts";
import { ignore } from "../waiting.ts";
import type { FileSet } from "./file-set.ts";
import { hashBytes } from "./hash.ts";
import { fileBytes } from "./key-file.ts";
import { Search, type Sources } from "./search.ts";
import { Table } from "./table.ts";
import type { KeyFileInfo, KeyIndex, KeyIndexStats, KeyPage, KeyQuery } from "./types.ts";

const WAITING_TO_PAUSE = 2;
const WAITING_MAX = 4;

/** A key index as a table in memory that, each time it fills, becomes a file in the background. */
export class RollingIndex implements KeyIndex, Sources {
  readonly files: FileSet;
  newest: number;
  readonly #lock: DiskLock;
  readonly #seed: number;
  readonly #entriesPerFile: number;
  readonly #jobs = new Serial();
  readonly #room = new Signal();
  /** Full tables that are not yet files, oldest first. */
  readonly #waiting: Table[] = [];
  /** Made by the first `add` that needs it. */
  #filling: Table | undefined;
  /** Kept because touching new memory costs more than all the rest of an `add`. */
  #spare: Table | undefined;
  #diskFull = false;
  #failure: IndexError | undefined;
  #closing: Promise<void> | undefined;

  constructor(files: FileSet, filling: Table | undefined, lock: DiskLock) {
    this.files = files;
    this.newest = files.journal.number;
    this.#filling = filling;
    this.#lock = lock;
    this.#seed = files.shape.hashSeed | 0;
    this.#entriesPerFile = files.shape.entriesPerFile;
  }

  get mark(): Buffer | undefined {
    return this.files.mark && copyOf(this.files.mark);
  }

  get writable(): boolean {
    return this.#waiting.length < WAITING_TO_PAUSE;
  }

  add(
    bytes: Uint8Array,
    start: number,
    end: number,
    topicId: number,
    partition: number,
    offset: number,
    time: number,
  ): void {
    this.addHash(this.hash(bytes, start, end), topicId, partition, offset, time);
  }

  hash(bytes: Uint8Array, start: number, end: number): number {
    const plain =
      bytes instanceof Uint8Array &&
      start >>> 0 === start &&
      end >>> 0 === end &&
      start <= end &&
      end <= bytes.length;
    if (!plain) refuseKey(bytes, start, end);
    return hashBytes(bytes, start, end, this.#seed);
  }

  addHash(hash: number, topicId: number, partition: number, offset: number, time: number): void {
    const plain =
      (hash | 0) === hash &&
      topicId >>> 0 === topicId &&
      partition >>> 0 === partition &&
      Number.isSafeInteger(offset) &&
      offset >= 0 &&
      Number.isFinite(time);
    if (!plain) refuseEntry(topicId, partition, offset, time);
    const table = this.#filling ?? this.#startTable();
    table.add(hash, topicId, partition, offset, time);
    if (table.count === this.#entriesPerFile) this.#roll(table);
  }

  async whenWritable(): Promise<void> {
    for (this.requireOpen(); !this.writable; this.requireOpen()) {
      if (this.#failure) throw this.#failure;
      await this.#room.next();
    }
  }

  async find<Match>(query: KeyQuery<Match>): Promise<KeyPage<Match>> {
    this.requireOpen();
    return new Search(this, query).run();
  }

  async checkpoint(mark: Uint8Array, options: CheckpointOptions = {}): Promise<void> {
    checkOptions("A checkpoint's options", options, ["before"]);
    const before = takeBefore(options.before);
    this.requireOpen();
    checkBytes("mark", mark, MARK_BYTES_MAX);
    const ownMark = copyOf(mark);
    const number = this.newest;
    // Jobs run in order, so this table is not sealed and reused before the one below has run.
    const table = this.#filling;
    const count = table?.count ?? 0;
    await this.#jobs.run(async () => {
      const { journal, mark: lastMark } = this.files;
      if (journal.number === number && journal.count === count && lastMark?.equals(ownMark)) {
        await before;
        return;
      }
      await this.#sealBelow(number);
      const draft = await this.#writing(() => this.files.draft(ownMark, number, table, count));
      await before;
      await this.#writing(() => this.files.commit(draft));
    });
  }

  async dropFiles(expired: (file: KeyFileInfo) => boolean): Promise<number> {
    this.requireOpen();
    checkFunction("The argument of dropFiles", expired);
    return this.#jobs.run(async () => {
      const numbers = this.files.select(expired);
      if (numbers.length > 0) await this.#writing(() => this.files.drop(numbers));
      return numbers.length;
    });
  }

  async verify(): Promise<{ entries: number }> {
    this.requireOpen();
    return this.#jobs.run(() => this.files.verify());
  }

  stats(): KeyIndexStats {
    const { end, count, shape, memoryBytes, reads } = this.files;
    const tables = [...this.#waiting, this.#filling, this.#spare];
    return {
      entries: (count + this.newest - end) * this.#entriesPerFile + (this.#filling?.count ?? 0),
      files: count,
      fileBytes: count * fileBytes(shape),
      memoryBytes: tables.reduce((sum, table) => sum + (table?.bytes ?? 0), memoryBytes),
      reads,
    };
  }

  close(): Promise<void> {
    this.#filling = undefined;
    this.#closing ??= this.#jobs.run(async () => {
      await this.files.openFiles.close();
      await this.#lock.release();
    });
    this.#room.notify();
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  table(number: number): Table | undefined {
    if (number === this.newest) return this.#filling;
    return this.#waiting.find((table) => table.number === number);
  }

  requireOpen(): void {
    if (this.#closing) throw closed(this.files.directory.path);
  }

  #startTable(): Table {
    this.requireOpen();
    if (this.#waiting.length >= WAITING_MAX) {
      const file = this.files.directory.path;
      const message =
        `${WAITING_MAX} full tables of keys are waiting to be written to ${file}. ` +
        "Wait for whenWritable() between adds, and check that the disk has room.";
      throw this.#failure ?? new IndexError("INDEX_FULL", message, { file });
    }
    this.#filling = (this.#spare ?? new Table(this.files.shape)).start(this.newest);
    this.#spare = undefined;
    return this.#filling;
  }

  #roll(table: Table): void {
    this.#waiting.push(table);
    this.#filling = undefined;
    const number = ++this.newest;
    // A failure here is met again, and reported, by the next checkpoint.
    this.#jobs
      .run(async () => {
        if (!this.#diskFull && !this.#closing) await this.#sealBelow(number);
      })
      .catch(ignore);
  }

  async #sealBelow(number: number): Promise<void> {
    for (const table of this.#waiting.filter((full) => full.number < number)) {
      await this.#writing(() => this.files.seal(table));
      this.#spare = this.#waiting.shift();
      this.#room.notify();
    }
  }

  /** A full disk may be tried again. After any other failure, nothing more is written. */
  async #writing<T>(write: () => Promise<T>): Promise<T> {
    if (this.#failure) throw this.#failure;
    try {
      this.#diskFull = false;
      return await write();
    } catch (cause) {
      const error = writeFailure(this.files.directory.path, cause);
      if (error.retriable) this.#diskFull = true;
      else this.#failure = error;
      this.#room.notify();
      throw error;
    }
  }
}

function refuseKey(bytes: Uint8Array, start: number, end: number): never {
  checkBytes("key", bytes, Infinity);
  throw invalid(`The key from ${start} to ${end} must lie within the ${bytes.length} bytes given.`);
}

function refuseEntry(topicId: number, partition: number, offset: number, time: number): never {
  checkInteger("topicId", topicId, 0, UINT32_MAX);
  checkInteger("partition", partition, 0, UINT32_MAX);
  checkInteger("offset", offset, 0);
  checkTime("time", time);
  throw invalid("A key's hash must be one that this index's hash() gave.");
}
