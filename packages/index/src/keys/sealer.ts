import { randomInt } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { crc32c } from "@node-rs/crc32";
import type { DiskFile } from "@varve/store";
import { set32, u32 } from "../bytes.ts";
import { remember, SLOT, SLOT_BYTES } from "./filter.ts";
import { encodeHeader, HEADER_BYTES, RECORD_BYTES, type Shape } from "./format.ts";
import { bucketOf } from "./hash.ts";
import { type FileSummary, recordsStart, slotChecksum } from "./key-file.ts";
import { Records } from "./records.ts";
import { RUN_RECORDS, type Table } from "./table.ts";

const RUNS_PER_TURN = 4;

/**
 * Turns full tables into files, one at a time, a slice in each turn of the event loop.
 *
 * Fetching records in the file's order would miss the processor's caches every time. So the table
 * is first sorted in runs that fit them, and the runs are then merged, each read from end to end.
 */
export class Sealer {
  readonly #shape: Shape;
  /** Where each bucket's next record goes: in a run while sorting, in the file while merging. */
  readonly #places: Int32Array;
  readonly #filter: Buffer;
  readonly #slice = new Records(RUN_RECORDS);

  constructor(shape: Shape) {
    this.#shape = shape;
    this.#places = new Int32Array(shape.buckets);
    this.#filter = Buffer.allocUnsafeSlow(shape.buckets * SLOT_BYTES);
  }

  get bytes(): number {
    return this.#places.byteLength + this.#filter.length + this.#slice.bytes.length;
  }

  async seal(table: Table, file: DiskFile): Promise<FileSummary> {
    for (let runs = 1; !table.sorted; runs++) {
      table.sortRun(this.#slice, this.#places);
      if (runs % RUNS_PER_TURN === 0) await nextTurn();
    }
    this.#prepare(table);
    const salt = randomInt(2 ** 32);
    const length = Math.ceil(table.count / RUN_RECORDS);
    const fronts = Int32Array.from({ length }, (_, run) => run * RUN_RECORDS);
    for (let from = 0, bucket = 0; from < table.count; from += RUN_RECORDS) {
      const to = Math.min(from + RUN_RECORDS, table.count);
      this.#merge(table, fronts, from, to);
      bucket = this.#checksum(from, to, bucket, salt);
      const at = recordsStart(this.#shape) + from * RECORD_BYTES;
      await file.write([this.#slice.range(0, to - from)], at);
    }
    await file.write([encodeHeader("keys", this.#shape, table.number)], 0);
    await file.write([this.#filter], HEADER_BYTES);
    await file.sync();
    const { minTime, maxTime } = table;
    return { minTime, maxTime, salt, filterChecksum: crc32c(this.#filter) };
  }

  #prepare({ sizes }: Table): void {
    this.#filter.fill(0);
    for (let bucket = 0, first = 0; bucket < sizes.length; first += sizes[bucket++] ?? 0) {
      this.#places[bucket] = first;
      set32(this.#filter, bucket * SLOT_BYTES + SLOT.first, first);
      set32(this.#filter, bucket * SLOT_BYTES + SLOT.count, sizes[bucket] ?? 0);
    }
  }

  /**
   * Puts the file's records `[from, to)` in the slice and the filter, taking them from the front of
   * each run. Earlier runs go first, which keeps each bucket in the order added.
   */
  #merge({ records, count }: Table, fronts: Int32Array, from: number, to: number): void {
    const places = this.#places;
    const filter = this.#filter;
    const slice = this.#slice;
    for (let run = 0; run < fronts.length; run++) {
      const end = Math.min((run + 1) * RUN_RECORDS, count);
      let record = fronts[run] ?? end;
      for (; record < end; record++) {
        const hash = records.hash(record);
        const bucket = bucketOf(hash, places.length);
        const place = places[bucket] ?? to;
        if (place >= to) break;
        places[bucket] = place + 1;
        records.copy(record, slice, place - from, records.link(record));
        remember(filter, bucket * SLOT_BYTES, hash);
      }
      fronts[run] = record;
    }
  }

  /** Finishes the slots of the slice's buckets. Returns the one that goes on into the next slice. */
  #checksum(from: number, to: number, bucket: number, salt: number): number {
    const filter = this.#filter;
    for (; bucket < this.#shape.buckets; bucket++) {
      const slot = bucket * SLOT_BYTES;
      const first = u32(filter, slot + SLOT.first);
      const end = first + u32(filter, slot + SLOT.count);
      const part = this.#slice.range(Math.max(first, from) - from, Math.min(end, to) - from);
      const at = slot + SLOT.recordsChecksum;
      set32(filter, at, crc32c(part, u32(filter, at)));
      if (end > to) break;
      set32(filter, slot + SLOT.checksum, slotChecksum(filter, slot, bucket, salt));
    }
    return bucket;
  }
}
