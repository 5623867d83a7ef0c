import type { DiskFile } from "@varve/store";
import type { Directory } from "../directory.ts";
import { ignore, Users } from "../waiting.ts";

const FILES_MAX = 64;

interface OpenFile {
  readonly file: Promise<DiskFile>;
  readonly users: Users;
}

/** Keeps the files that queries last read open, since opening and closing one costs two more reads. */
export class OpenFiles {
  readonly #directory: Directory;
  /** In the order of their last use. */
  readonly #open = new Map<string, OpenFile>();
  #closed = false;

  constructor(directory: Directory) {
    this.#directory = directory;
  }

  async use<T>(name: string, work: (file: DiskFile) => Promise<T>): Promise<T> {
    if (this.#closed) return this.#directory.use(name, "read", work);
    const open = this.#open.get(name) ?? {
      file: this.#directory.open(name, "read"),
      users: new Users(),
    };
    this.#open.delete(name);
    this.#open.set(name, open);
    open.users.enter();
    const [oldest] = this.#open.keys();
    if (oldest !== undefined && this.#open.size > FILES_MAX) void this.#retire(oldest);
    try {
      return await work(await open.file);
    } catch (error) {
      if (this.#open.get(name) === open) void this.#retire(name);
      throw error;
    } finally {
      open.users.leave();
    }
  }

  /** Closes them all, since a deleted file's space is free only then. It waits for no read. */
  async release(): Promise<void> {
    const names = [...this.#open.keys()];
    await Promise.all(names.map((name) => this.#retire(name)));
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.release();
  }

  /** One that is being read closes when that ends. */
  async #retire(name: string): Promise<void> {
    const open = this.#open.get(name);
    if (!open) return;
    this.#open.delete(name);
    const closing = open.users
      .gone()
      .then(async () => (await open.file).close())
      .catch(ignore);
    if (open.users.none) await closing;
  }
}
