import { firstIndex } from "../search.ts";
import { Cursor } from "./cursor.ts";
import type { Entry, State } from "./entry.ts";
import type { Queues } from "./queues.ts";

/** Pending messages are stored in blocks of this many offsets. */
export const BLOCK_OFFSETS = 64;

export interface Totals {
  acknowledged: number;
  filtered: number;
  expired: number;
  skipped: number;
  /** Those that are there now. */
  deadLetters: number;
  /** Each lease takes the next, so none is given twice. */
  token: number;
}

/** Hears what has to be stored again. */
export interface Unsaved {
  lane(lane: Lane): void;
  block(lane: Lane, block: number): void;
}

/** One subscription in one partition: a cursor, and the pending messages behind it. */
export class Lane {
  readonly partition: number;
  readonly cursor = new Cursor();
  readonly entries = new Map<number, Entry>();
  readonly counts: Record<State, number> = {
    ready: 0,
    leased: 0,
    held: 0,
    retrying: 0,
    blocked: 0,
  };
  totals: Totals = {
    acknowledged: 0,
    filtered: 0,
    expired: 0,
    skipped: 0,
    deadLetters: 0,
    token: 0,
  };
  readonly #queues: Queues;
  readonly #unsaved: Unsaved;
  /** For each turn key with an entry that has its turn: the blocked ones, by offset. */
  readonly #lines = new Map<number, Entry[]>();

  constructor(partition: number, queues: Queues, unsaved: Unsaved) {
    this.partition = partition;
    this.#queues = queues;
    this.#unsaved = unsaved;
  }

  /** Every message before this offset is finished. With `needed`, or has a copy. */
  floor(needed = false): number {
    let floor = this.cursor.first;
    for (const { offset, copy } of this.entries.values())
      if (offset < floor && !(needed && copy !== undefined)) floor = offset;
    return floor;
  }

  isTaken(turnKey: number): boolean {
    return this.#lines.has(turnKey);
  }

  /** After a change to the cursor or the totals. */
  touch(): void {
    this.#unsaved.lane(this);
  }

  count(total: keyof Totals, by = 1): number {
    if (by !== 0) this.touch();
    return (this.totals[total] += by);
  }

  /** It is blocked if another has its turn. */
  add(entry: Entry): void {
    if (this.isTaken(entry.turnKey)) entry.state = "blocked";
    this.restore(entry);
    this.save(entry);
  }

  /** In the state in which it was stored. */
  restore(entry: Entry): void {
    this.entries.set(entry.offset, entry);
    this.#enter(entry);
    if (entry.turnKey === 0) return;
    const line = this.#lines.get(entry.turnKey) ?? [];
    this.#lines.set(entry.turnKey, line);
    if (entry.state !== "blocked") return;
    const before = firstIndex(line, ({ offset }) => offset > entry.offset);
    line.splice(before, 0, entry);
  }

  /** Not for one that is blocked. A retry that falls due need not be `saved`: a restart sees that too. */
  move(entry: Entry, state: State, until = 0, saved = true): void {
    this.#leave(entry);
    entry.state = state;
    entry.until = until;
    if (state !== "leased" && state !== "held") entry.holder = undefined;
    this.#enter(entry);
    if (saved) this.save(entry);
  }

  /** The next with its key gets its turn. */
  remove(entry: Entry): void {
    this.#leave(entry);
    this.entries.delete(entry.offset);
    this.save(entry);
    this.#queues.openings++;
    const line = this.#lines.get(entry.turnKey);
    if (!line) return;
    if (entry.state === "blocked") {
      const at = firstIndex(line, ({ offset }) => offset >= entry.offset);
      line.splice(at, 1);
      return;
    }
    const next = line.shift();
    if (next) this.move(next, "ready");
    else this.#lines.delete(entry.turnKey);
  }

  save({ offset }: Entry): void {
    this.#unsaved.block(this, Math.floor(offset / BLOCK_OFFSETS));
  }

  #enter(entry: Entry): void {
    this.counts[entry.state]++;
    this.#queues.add(entry);
  }

  #leave(entry: Entry): void {
    this.counts[entry.state]--;
    this.#queues.remove(entry);
  }
}
