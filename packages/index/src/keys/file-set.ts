import { copyOf } from "../bytes.ts";
import type { Directory } from "../directory.ts";
import { damaged } from "../errors.ts";
import { ignore } from "../waiting.ts";
import {
  adoptDraft,
  type Checkpoint,
  CHECKPOINT_NAME,
  DRAFT_NAME,
  draftCheckpoint,
  readCheckpoint,
} from "./checkpoint.ts";
import { SLOT_BYTES } from "./filter.ts";
import { nameOf, parseName, type Shape } from "./format.ts";
import { emptyJournal, extendJournal, type Journal, readJournal } from "./journal.ts";
import { type FileContext, fileBytes, KeyFile } from "./key-file.ts";
import { OpenFiles } from "./open-files.ts";
import { Sealer } from "./sealer.ts";
import type { Table } from "./table.ts";
import type { KeyFileInfo } from "./types.ts";

/** The durable half of a key index. Its changes run one at a time, beside any number of reads. */
export class FileSet implements FileContext {
  readonly directory: Directory;
  readonly openFiles: OpenFiles;
  readonly shape: Shape;
  reads = 0;
  /** The number of the next file to be sealed. */
  end = 0;
  /** Oldest first: those that the checkpoint covers, and then those sealed since. */
  #files: KeyFile[] = [];
  /** Files that are gone, but that the checkpoint on disk still lists. */
  readonly #dropped = new Set<number>();
  readonly #filtersMax: number;
  #checkpoint: Checkpoint | undefined;
  #sealer: Sealer | undefined;

  private constructor(directory: Directory, shape: Shape, cacheBytes: number) {
    this.directory = directory;
    this.openFiles = new OpenFiles(directory);
    this.shape = shape;
    this.#filtersMax = Math.floor(cacheBytes / (shape.buckets * SLOT_BYTES));
  }

  /** Reads the checkpoint and no full file. `shape` applies only if there is no checkpoint. */
  static async open(directory: Directory, shape: Shape, cacheBytes: number): Promise<FileSet> {
    const names = new Set(await directory.list());
    const checkpoint = names.has(CHECKPOINT_NAME) ? await readCheckpoint(directory) : undefined;
    const set = new FileSet(directory, checkpoint?.shape ?? shape, cacheBytes);
    if (checkpoint) set.#resume(checkpoint, names);
    // After a kill, what was just read may not be durable yet, and what it replaced is about to go.
    if (names.size > 0) await directory.sync();
    await set.#sweep();
    return set;
  }

  get mark(): Buffer | undefined {
    return this.#checkpoint?.mark;
  }

  get journal(): Journal {
    return this.#checkpoint?.journal ?? emptyJournal(0);
  }

  get count(): number {
    return this.#files.length;
  }

  get memoryBytes(): number {
    return this.#files.reduce((sum, file) => sum + file.cachedBytes, this.#sealer?.bytes ?? 0);
  }

  /** The newest file whose number is not above this one. */
  atOrBelow(number: number): KeyFile | undefined {
    let low = 0;
    for (let high = this.#files.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((this.#files[middle]?.number ?? 0) <= number) low = middle + 1;
      else high = middle;
    }
    return this.#files[low - 1];
  }

  has(number: number): boolean {
    return this.atOrBelow(number)?.number === number;
  }

  /** Whether the file is among the newest, whose filters have a place in memory. */
  mayCache(file: KeyFile): boolean {
    return file.number > (this.#files.at(-1 - this.#filtersMax)?.number ?? -1);
  }

  async seal(table: Table): Promise<void> {
    const sealer = (this.#sealer ??= new Sealer(this.shape));
    const name = nameOf(table.number, "keys");
    try {
      const summary = await this.directory.use(name, "create", (file) => sealer.seal(table, file));
      this.#files.push(new KeyFile(this, table.number, summary));
      this.end = table.number + 1;
      this.#files.at(-1 - this.#filtersMax)?.forgetFilter();
    } catch (error) {
      await this.directory.remove(name).catch(ignore);
      throw error;
    }
  }

  /** Does all of a checkpoint that can be abandoned: the files below `number`, and a journal. */
  async draft(
    mark: Buffer,
    number: number,
    table: Table | undefined,
    count: number,
  ): Promise<Checkpoint> {
    let journal = this.journal.number === number ? this.journal : emptyJournal(number);
    if (table && count > journal.count) journal = await extendJournal(this, journal, table, count);
    const covered = this.#checkpoint?.files ?? [];
    const added = this.#files
      .slice(covered.length)
      .filter((file) => file.number < number)
      .map((file) => ({
        ...file.summary,
        number: file.number,
        after: this.#markBefore(file.number),
        mark,
      }));
    const journalAfter = this.#markBefore(number);
    const next = { shape: this.shape, mark, journal, journalAfter, files: [...covered, ...added] };
    await draftCheckpoint(this.directory, next);
    return next;
  }

  async commit(draft: Checkpoint): Promise<void> {
    await adoptDraft(this.directory);
    const untidy = draft.journal.number !== this.journal.number || this.#dropped.size > 0;
    this.#checkpoint = draft;
    this.#dropped.clear();
    if (untidy) await this.#sweep();
  }

  /** The numbers of the covered files that `expired` accepts. */
  select(expired: (file: KeyFileInfo) => boolean): number[] {
    const size = { entries: this.shape.entriesPerFile, bytes: fileBytes(this.shape) };
    return (this.#checkpoint?.files ?? [])
      .filter(({ minTime, maxTime, after, mark }) =>
        expired({ ...size, minTime, maxTime, after: after && copyOf(after), mark: copyOf(mark) }),
      )
      .map((file) => file.number);
  }

  /** A new checkpoint would need space. Until the next, an empty file stands for each one gone. */
  async drop(numbers: readonly number[]): Promise<void> {
    await this.directory.flag(numbers.map((number) => nameOf(number, "dropped")));
    this.#forget(numbers);
    await this.#sweep();
    await this.openFiles.release();
  }

  async verify(): Promise<{ entries: number }> {
    if (!this.#checkpoint) return { entries: 0 };
    const { files, journal } = this.#checkpoint;
    // So that a file that was deleted or replaced meanwhile is noticed.
    await this.openFiles.release();
    await readCheckpoint(this.directory);
    await readJournal(this, journal);
    for (const file of this.#files.slice(0, files.length)) await file.verify();
    return { entries: files.length * this.shape.entriesPerFile + journal.count };
  }

  #resume(checkpoint: Checkpoint, names: ReadonlySet<string>): void {
    this.#checkpoint = checkpoint;
    this.end = checkpoint.journal.number;
    this.#files = checkpoint.files.map((file) => new KeyFile(this, file.number, file));
    const numbers = checkpoint.files.map((file) => file.number);
    this.#forget(numbers.filter((number) => names.has(nameOf(number, "dropped"))));
    for (const { number } of this.#files) {
      const name = nameOf(number, "keys");
      if (!names.has(name)) throw damaged(this.directory.pathOf(name), "it is missing");
    }
  }

  #forget(numbers: readonly number[]): void {
    for (const number of numbers) this.#dropped.add(number);
    const kept = (file: { number: number }): boolean => !this.#dropped.has(file.number);
    this.#files = this.#files.filter(kept);
    this.#checkpoint &&= { ...this.#checkpoint, files: this.#checkpoint.files.filter(kept) };
  }

  /** The mark of the last checkpoint with nothing of this table, which none has covered whole. */
  #markBefore(number: number): Buffer | undefined {
    const begun = number === this.journal.number && this.journal.count > 0;
    return begun ? this.#checkpoint?.journalAfter : this.mark;
  }

  #sweep(): Promise<void> {
    return sweep(this.directory, (kind, number) => {
      if (kind === "keys") return this.has(number);
      if (kind === "dropped") return this.#dropped.has(number);
      return number === this.journal.number && this.journal.count > 0;
    });
  }
}

/** Removes the files of an index that are not `needed`, and leaves anyone else's alone. */
export async function sweep(
  directory: Directory,
  needed: (kind: string, number: number) => boolean,
): Promise<void> {
  for (const name of await directory.list()) {
    const file = parseName(name);
    if (file ? !needed(file.kind, file.number) : name === DRAFT_NAME) await directory.remove(name);
  }
}
