import { crc32c } from "@node-rs/crc32";
import type { DiskFile } from "@varve/store";
import { NO_BYTES, u32 } from "../bytes.ts";
import type { Directory } from "../directory.ts";
import { damaged, readFailure } from "../errors.ts";
import { mayHold, SLOT, SLOT_BYTES } from "./filter.ts";
import {
  checkHeader,
  encodeHeader,
  HEADER_BYTES,
  nameOf,
  readFully,
  RECORD_BYTES,
  type Shape,
} from "./format.ts";
import { bucketOf } from "./hash.ts";
import type { OpenFiles } from "./open-files.ts";

const BUCKETS_PER_READ = 256;

/** What a checkpoint records of a full file. */
export interface FileSummary {
  readonly minTime: number;
  readonly maxTime: number;
  /** Seeds the slots' checksums, so that a stale file of the same name fails them. */
  readonly salt: number;
  readonly filterChecksum: number;
}

/** What the files of one index share. */
export interface FileContext {
  readonly directory: Directory;
  readonly openFiles: OpenFiles;
  readonly shape: Shape;
  reads: number;
}

export function recordsStart(shape: Shape): number {
  return HEADER_BYTES + shape.buckets * SLOT_BYTES;
}

export function fileBytes(shape: Shape): number {
  return recordsStart(shape) + shape.entriesPerFile * RECORD_BYTES;
}

export function slotChecksum(filter: Buffer, slot: number, bucket: number, salt: number): number {
  return crc32c(filter.subarray(slot + SLOT.first, slot + SLOT_BYTES), (salt ^ bucket) >>> 0);
}

/** A full file, which never changes: a header, a filter, and the records bucket by bucket. */
export class KeyFile {
  readonly number: number;
  readonly summary: FileSummary;
  readonly #context: FileContext;
  #filter: Buffer | undefined;
  #loading: Promise<void> | undefined;

  constructor(context: FileContext, number: number, summary: FileSummary) {
    this.#context = context;
    this.number = number;
    this.summary = summary;
  }

  get cachedBytes(): number {
    return this.#filter?.length ?? 0;
  }

  /** Whether memory alone shows that no record has this hash. */
  lacks(hash: number): boolean {
    const slot = bucketOf(hash, this.#context.shape.buckets) * SLOT_BYTES;
    return this.#filter !== undefined && !mayHold(this.#filter, slot, hash);
  }

  /** Brings the filter into memory. Queries that ask together share one read. */
  cacheFilter(): Promise<void> {
    const loading: Promise<void> = (this.#loading ??= this.#use((file) =>
      this.#readFilter(file),
    ).then(
      (filter) => {
        if (this.#loading === loading) this.#filter = filter;
      },
      (error: unknown) => {
        this.#loading = undefined;
        throw error;
      },
    ));
    return loading;
  }

  forgetFilter(): void {
    this.#filter = this.#loading = undefined;
  }

  /** The records among which are all that have this hash. */
  bucket(hash: number): Promise<Buffer> {
    const bucket = bucketOf(hash, this.#context.shape.buckets);
    return this.#use(async (file) => {
      const at = bucket * SLOT_BYTES;
      let slot = this.#filter?.subarray(at, at + SLOT_BYTES);
      if (!slot) {
        this.#context.reads++;
        slot = await readFully(file, this.#path, Buffer.alloc(SLOT_BYTES), HEADER_BYTES + at);
        if (slotChecksum(slot, 0, bucket, this.summary.salt) !== u32(slot, SLOT.checksum)) {
          throw damaged(this.#path, `the slot of bucket ${bucket} fails its checksum`);
        }
      }
      if (!mayHold(slot, 0, hash)) return NO_BYTES;
      this.#context.reads++;
      return this.#readBuckets(file, slot, bucket);
    });
  }

  verify(): Promise<void> {
    const { shape } = this.#context;
    return this.#use(async (file) => {
      await checkHeader(file, this.#path, encodeHeader("keys", shape, this.number));
      const filter = await this.#readFilter(file);
      for (let bucket = 0; bucket < shape.buckets; bucket += BUCKETS_PER_READ) {
        const slots = filter.subarray(
          bucket * SLOT_BYTES,
          (bucket + BUCKETS_PER_READ) * SLOT_BYTES,
        );
        await this.#readBuckets(file, slots, bucket);
      }
    });
  }

  get #path(): string {
    return this.#context.directory.pathOf(nameOf(this.number, "keys"));
  }

  async #use<T>(work: (file: DiskFile) => Promise<T>): Promise<T> {
    try {
      return await this.#context.openFiles.use(nameOf(this.number, "keys"), work);
    } catch (cause) {
      throw readFailure(this.#path, cause);
    }
  }

  async #readFilter(file: DiskFile): Promise<Buffer> {
    const filter = Buffer.allocUnsafeSlow(this.#context.shape.buckets * SLOT_BYTES);
    await readFully(file, this.#path, filter, HEADER_BYTES);
    if (crc32c(filter) === this.summary.filterChecksum) return filter;
    throw damaged(this.#path, "its filter fails its checksum");
  }

  /** Reads and checks the records of neighbouring slots. */
  async #readBuckets(file: DiskFile, slots: Buffer, firstBucket: number): Promise<Buffer> {
    const first = u32(slots, SLOT.first);
    const endOf = (slot: number): number =>
      (u32(slots, slot + SLOT.first) + u32(slots, slot + SLOT.count) - first) * RECORD_BYTES;
    const records = Buffer.allocUnsafe(endOf(slots.length - SLOT_BYTES));
    const at = recordsStart(this.#context.shape) + first * RECORD_BYTES;
    await readFully(file, this.#path, records, at);
    for (let slot = 0, from = 0; slot < slots.length; from = endOf(slot), slot += SLOT_BYTES) {
      if (crc32c(records.subarray(from, endOf(slot))) !== u32(slots, slot + SLOT.recordsChecksum)) {
        throw damaged(this.#path, `bucket ${firstBucket + slot / SLOT_BYTES} fails its checksum`);
      }
    }
    return records;
  }
}
