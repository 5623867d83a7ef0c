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
import { Sealer } from "./sealer.ts";
import type { Table } from "./table.ts";
import type { KeyFileInfo } from "./types.ts";

/** The durable half of a key index. Its changes run one at a time, beside any number of reads. */
export class FileSet implements FileContext {
  readonly directory: Directory;
  readonly shape: Shape;
  reads = 0;
  /** The oldest file's number, or the next one's if there is none. */
  first = 0;
  /** Those that the checkpoint covers, and then those sealed since. */
  readonly #files: KeyFile[] = [];
  readonly #filtersMax: number;
  #checkpoint: Checkpoint | undefined;
  #sealer: Sealer | undefined;

  private constructor(directory: Directory, shape: Shape, cacheBytes: number) {
    this.directory = directory;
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

  file(number: number): KeyFile | undefined {
    return this.#files[number - this.first];
  }

  /** Whether the file is among the newest, whose filters have a place in memory. */
  mayCache(file: KeyFile): boolean {
    return this.first + this.count - file.number <= this.#filtersMax;
  }

  async seal(table: Table): Promise<void> {
    const sealer = (this.#sealer ??= new Sealer(this.shape));
    const name = nameOf(table.number, "keys");
    try {
      const summary = await this.directory.use(name, "create", (file) => sealer.seal(table, file));
      this.#files.push(new KeyFile(this, table.number, summary));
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
    const added = this.#files.slice(covered.length, number - this.first);
    const files = [...covered, ...added.map(({ summary }) => ({ ...summary, mark }))];
    const next = { shape: this.shape, mark, journal, files };
    await draftCheckpoint(this.directory, next);
    return next;
  }

  async commit(draft: Checkpoint): Promise<void> {
    await adoptDraft(this.directory);
    const rolled = draft.journal.number !== this.journal.number;
    this.#checkpoint = draft;
    if (rolled) await this.#sweep();
  }

  /** How many of the oldest files `expired` accepts. */
  countExpired(expired: (file: KeyFileInfo) => boolean): number {
    const files = this.#checkpoint?.files ?? [];
    const size = { entries: this.shape.entriesPerFile, bytes: fileBytes(this.shape) };
    const kept = files.findIndex(
      ({ minTime, maxTime, mark }) => !expired({ ...size, minTime, maxTime, mark: copyOf(mark) }),
    );
    return kept < 0 ? files.length : kept;
  }

  /** A new checkpoint would need space. An empty file that names the floor needs none. */
  async drop(count: number): Promise<void> {
    await this.directory.flag(nameOf(this.first + count, "floor"));
    this.first += count;
    this.#files.splice(0, count);
    this.#checkpoint &&= { ...this.#checkpoint, files: this.#checkpoint.files.slice(count) };
    await this.#sweep();
  }

  async verify(): Promise<{ entries: number }> {
    if (!this.#checkpoint) return { entries: 0 };
    const { files, journal } = this.#checkpoint;
    await readCheckpoint(this.directory);
    await readJournal(this, journal);
    for (const file of this.#files.slice(0, files.length)) await file.verify();
    return { entries: files.length * this.shape.entriesPerFile + journal.count };
  }

  #resume(checkpoint: Checkpoint, names: ReadonlySet<string>): void {
    const end = checkpoint.journal.number;
    this.first = end - checkpoint.files.length;
    for (const name of names) {
      const { kind, number = 0 } = parseName(name) ?? {};
      if (kind === "floor" && number <= end) this.first = Math.max(this.first, number);
    }
    const files = checkpoint.files.slice(checkpoint.files.length - (end - this.first));
    this.#checkpoint = { ...checkpoint, files };
    for (const [i, summary] of files.entries()) {
      const name = nameOf(this.first + i, "keys");
      if (!names.has(name)) throw damaged(this.directory.pathOf(name), "it is missing");
      this.#files.push(new KeyFile(this, this.first + i, summary));
    }
  }

  #sweep(): Promise<void> {
    return sweep(this.directory, (kind, number) => {
      if (kind === "keys") return this.file(number) !== undefined;
      if (kind === "floor") return number === this.first;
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
