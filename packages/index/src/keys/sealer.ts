import { randomInt } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { crc32c } from "@node-rs/crc32";
import type { DiskFile } from "@varve/store";
import { set32, viewOf } from "../bytes.ts";
import { remember, SLOT, SLOT_BYTES } from "./filter.ts";
import {
  encodeHeader,
  HEADER_BYTES,
  RECORD,
  RECORD_BYTES,
  type Shape,
  SLICE_BYTES,
} from "./format.ts";
import { bucketOf } from "./hash.ts";
import { type FileSummary, recordsStart, slotChecksum } from "./key-file.ts";
import type { Table } from "./table.ts";

const SORTED_PER_TURN = 65_536;
const RECORDS_PER_SLICE = SLICE_BYTES / RECORD_BYTES;

/** Turns full tables into files, one at a time, a slice in each turn of the event loop. */
export class Sealer {
  readonly #shape: Shape;
  /** The table's record numbers, bucket by bucket. */
  readonly #order: Int32Array;
  /** Where each bucket ends in `#order`, once that is sorted. */
  readonly #ends: Int32Array;
  readonly #filter: Buffer;
  readonly #slice = Buffer.allocUnsafeSlow(SLICE_BYTES);
  #minTime = Infinity;
  #maxTime = -Infinity;

  constructor(shape: Shape) {
    this.#shape = shape;
    this.#order = new Int32Array(shape.entriesPerFile);
    this.#ends = new Int32Array(shape.buckets);
    this.#filter = Buffer.allocUnsafeSlow(shape.buckets * SLOT_BYTES);
  }

  get bytes(): number {
    return this.#order.byteLength + this.#ends.byteLength + this.#filter.length + SLICE_BYTES;
  }

  async seal(table: Table, file: DiskFile): Promise<FileSummary> {
    const salt = randomInt(2 ** 32);
    this.#prepare(table);
    for (let from = 0; from < table.count; from += SORTED_PER_TURN) {
      this.#sort(table, from, Math.min(from + SORTED_PER_TURN, table.count));
      await nextTurn();
    }
    for (let from = 0, bucket = 0; from < table.count; from += RECORDS_PER_SLICE) {
      const slice = this.#gather(table, from, Math.min(from + RECORDS_PER_SLICE, table.count));
      bucket = this.#describe(slice, from, bucket, salt);
      await file.write([slice], recordsStart(this.#shape) + from * RECORD_BYTES);
    }
    await file.write([encodeHeader("keys", this.#shape, table.number)], 0);
    await file.write([this.#filter], HEADER_BYTES);
    await file.sync();
    const filterChecksum = crc32c(this.#filter);
    return { minTime: this.#minTime, maxTime: this.#maxTime, salt, filterChecksum };
  }

  #prepare({ sizes }: Table): void {
    this.#filter.fill(0);
    this.#minTime = Infinity;
    this.#maxTime = -Infinity;
    for (let bucket = 0, first = 0; bucket < sizes.length; first += sizes[bucket++] ?? 0) {
      this.#ends[bucket] = first;
      set32(this.#filter, bucket * SLOT_BYTES + SLOT.first, first);
      set32(this.#filter, bucket * SLOT_BYTES + SLOT.count, sizes[bucket] ?? 0);
    }
  }

  /** One stretch of a counting sort, which keeps each bucket in the order added. */
  #sort(table: Table, from: number, to: number): void {
    const ends = this.#ends;
    const order = this.#order;
    let min = this.#minTime;
    let max = this.#maxTime;
    for (let record = from; record < to; record++) {
      const bucket = bucketOf(table.hashAt(record), ends.length);
      const place = ends[bucket] ?? 0;
      order[place] = record;
      ends[bucket] = place + 1;
      const time = table.view.getFloat64(record * RECORD_BYTES + RECORD.time, true);
      if (time < min) min = time;
      if (time > max) max = time;
    }
    this.#minTime = min;
    this.#maxTime = max;
  }

  #gather(table: Table, from: number, to: number): Buffer {
    const order = this.#order;
    const view = viewOf(this.#slice);
    for (let i = from; i < to; i++) table.copy(order[i] ?? 0, view, (i - from) * RECORD_BYTES);
    return this.#slice.subarray(0, (to - from) * RECORD_BYTES);
  }

  /** Fills in the slots of a slice's buckets. Returns the one that goes on into the next slice. */
  #describe(slice: Buffer, from: number, bucket: number, salt: number): number {
    const view = viewOf(slice);
    for (let at = 0; bucket < this.#ends.length; bucket++) {
      const slot = this.#filter.subarray(bucket * SLOT_BYTES, (bucket + 1) * SLOT_BYTES);
      const end = ((this.#ends[bucket] ?? 0) - from) * RECORD_BYTES;
      const part = slice.subarray(at, end);
      set32(slot, SLOT.recordsChecksum, crc32c(part, slot.readUInt32LE(SLOT.recordsChecksum)));
      for (const stop = at + part.length; at < stop; at += RECORD_BYTES) {
        remember(slot, 0, view.getInt32(at + RECORD.hash, true));
      }
      if (end > slice.length) break;
      set32(slot, SLOT.checksum, slotChecksum(slot, bucket, salt));
    }
    return bucket;
  }
}
