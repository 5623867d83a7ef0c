import { crc32c } from "@node-rs/crc32";
import { copyOf } from "../bytes.ts";
import type { Directory } from "../directory.ts";
import { damaged, readFailure, unknownVersion, writeFailed } from "../errors.ts";
import {
  decodeHeader,
  encodeHeader,
  HEADER_BYTES,
  readFully,
  type Shape,
  VERSION,
} from "./format.ts";
import type { Journal } from "./journal.ts";
import type { FileSummary } from "./key-file.ts";

export const CHECKPOINT_NAME = "checkpoint";
export const DRAFT_NAME = "checkpoint.new";

const FIXED_BYTES = 12;
const FILE_BYTES = 32;
const MARK_LENGTH_BYTES = 2;
/** In place of the length of a mark that is not there. */
const NO_MARK = 0xffff;
const CHECKSUM_BYTES = 4;
/** Over a million files' worth. A longer file is not read, since it cannot be a checkpoint. */
const CHECKPOINT_BYTES_MAX = 2 ** 30;

export interface CoveredFile extends FileSummary {
  readonly number: number;
  readonly after: Buffer | undefined;
  readonly mark: Buffer;
}

export interface Checkpoint {
  readonly shape: Shape;
  readonly mark: Buffer;
  readonly journal: Journal;
  /** The mark of the last checkpoint before any of the journal's records. */
  readonly journalAfter: Buffer | undefined;
  /** Oldest first. Dropped files leave gaps in their numbers. */
  readonly files: readonly CoveredFile[];
}

/** Writes a checkpoint under the draft's name, and makes it and all new names durable. */
export async function draftCheckpoint(directory: Directory, next: Checkpoint): Promise<void> {
  // A file cannot be shortened, so a longer draft that failed must not be written over.
  if ((await directory.list()).includes(DRAFT_NAME)) await directory.remove(DRAFT_NAME);
  await directory.use(DRAFT_NAME, "create", async (file) => {
    await file.write([encode(next)], 0);
    await file.sync();
  });
  await directory.sync();
}

export async function adoptDraft(directory: Directory): Promise<void> {
  await directory.rename(DRAFT_NAME, CHECKPOINT_NAME);
  // Now nobody knows which checkpoint is current, so not even a full disk may be tried again.
  await directory
    .sync()
    .catch((cause: unknown) => Promise.reject(writeFailed(directory.path, cause)));
}

export async function readCheckpoint(directory: Directory): Promise<Checkpoint> {
  const path = directory.pathOf(CHECKPOINT_NAME);
  try {
    return await directory.use(CHECKPOINT_NAME, "read", async (file) => {
      const size = await file.size();
      if (size > CHECKPOINT_BYTES_MAX) throw damaged(path, "it is too long to be a checkpoint");
      return decode(path, await readFully(file, path, Buffer.alloc(size), 0));
    });
  } catch (cause) {
    throw readFailure(path, cause);
  }
}

function encode({ shape, mark, journal, journalAfter, files }: Checkpoint): Buffer {
  const sizeOf = (content: Buffer | undefined): number =>
    MARK_LENGTH_BYTES + (content?.length ?? 0);
  const size = files.reduce(
    (sum, file) => sum + FILE_BYTES + sizeOf(file.after) + sizeOf(file.mark),
    HEADER_BYTES + FIXED_BYTES + sizeOf(mark) + sizeOf(journalAfter) + CHECKSUM_BYTES,
  );
  const bytes = Buffer.alloc(size);
  let at = encodeHeader("checkpoint", shape, journal.number).copy(bytes);
  const writeMark = (content: Buffer | undefined): void => {
    at = bytes.writeUInt16LE(content?.length ?? NO_MARK, at);
    at += content?.copy(bytes, at) ?? 0;
  };
  for (const word of [journal.count, journal.checksum, files.length]) {
    at = bytes.writeUInt32LE(word, at);
  }
  writeMark(mark);
  writeMark(journalAfter);
  for (const file of files) {
    at = bytes.writeDoubleLE(file.number, at);
    at = bytes.writeDoubleLE(file.minTime, at);
    at = bytes.writeDoubleLE(file.maxTime, at);
    at = bytes.writeUInt32LE(file.salt, at);
    at = bytes.writeUInt32LE(file.filterChecksum, at);
    writeMark(file.after);
    writeMark(file.mark);
  }
  bytes.writeUInt32LE(crc32c(bytes.subarray(0, at)), at);
  return bytes;
}

function decode(path: string, bytes: Buffer): Checkpoint {
  const header = decodeHeader("checkpoint", bytes);
  if (!header) throw damaged(path, "it does not begin as a key index's checkpoint does");
  const end = bytes.length - CHECKSUM_BYTES;
  if (crc32c(bytes.subarray(0, end)) !== bytes.readUInt32LE(end)) {
    throw damaged(path, "it fails its checksum");
  }
  if (header.version !== VERSION) throw unknownVersion(path, header.version, VERSION);

  let at = HEADER_BYTES;
  const skip = (length: number): number => (at += length) - length;
  const word = (): number => bytes.readUInt32LE(skip(4));
  const double = (): number => bytes.readDoubleLE(skip(8));
  const readMark = (): Buffer => {
    const start = skip(bytes.readUInt16LE(skip(MARK_LENGTH_BYTES)));
    return copyOf(bytes, start, at);
  };
  const readAfter = (): Buffer | undefined => {
    if (bytes.readUInt16LE(at) !== NO_MARK) return readMark();
    skip(MARK_LENGTH_BYTES);
    return undefined;
  };
  const journal = { number: header.number, count: word(), checksum: word() };
  const length = word();
  const mark = readMark();
  const journalAfter = readAfter();
  const files = Array.from({ length }, () => ({
    number: double(),
    minTime: double(),
    maxTime: double(),
    salt: word(),
    filterChecksum: word(),
    after: readAfter(),
    mark: readMark(),
  }));
  return { shape: header.shape, mark, journal, journalAfter, files };
}
