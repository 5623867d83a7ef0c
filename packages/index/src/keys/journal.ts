import { crc32c } from "@node-rs/crc32";
import { damaged, readFailure } from "../errors.ts";
import {
  checkHeader,
  encodeHeader,
  HEADER_BYTES,
  nameOf,
  readFully,
  RECORD_BYTES,
  SLICE_BYTES,
} from "./format.ts";
import type { FileContext } from "./key-file.ts";
import { Table } from "./table.ts";

/** How much of the table being filled is on disk: a prefix of its records, as they are in memory. */
export interface Journal {
  /** The table's. */
  readonly number: number;
  readonly count: number;
  readonly checksum: number;
}

export function emptyJournal(number: number): Journal {
  return { number, count: 0, checksum: 0 };
}

/** Adds the table's records up to `count`, durably. Bytes that `journal` covers stay as they are. */
export function extendJournal(
  { directory, shape }: FileContext,
  journal: Journal,
  table: Table,
  count: number,
): Promise<Journal> {
  const { number } = journal;
  return directory.use(nameOf(number, "journal"), "create", async (file) => {
    if (journal.count === 0) await file.write([encodeHeader("journal", shape, number)], 0);
    const records = table.records.range(0, count);
    let { checksum } = journal;
    for (let at = journal.count * RECORD_BYTES; at < records.length; at += SLICE_BYTES) {
      const slice = records.subarray(at, at + SLICE_BYTES);
      checksum = crc32c(slice, checksum);
      await file.write([slice], HEADER_BYTES + at);
    }
    await file.sync();
    return { number, count, checksum };
  });
}

export async function readJournal(
  { directory, shape }: FileContext,
  journal: Journal,
): Promise<Table | undefined> {
  if (journal.count === 0) return undefined;
  const name = nameOf(journal.number, "journal");
  const path = directory.pathOf(name);
  const table = new Table(shape).start(journal.number);
  const records = table.records.range(0, journal.count);
  let checksum = 0;
  try {
    await directory.use(name, "read", async (file) => {
      await checkHeader(file, path, encodeHeader("journal", shape, journal.number));
      for (let at = 0; at < records.length; at += SLICE_BYTES) {
        const slice = records.subarray(at, at + SLICE_BYTES);
        checksum = crc32c(await readFully(file, path, slice, HEADER_BYTES + at), checksum);
        table.adopt((at + slice.length) / RECORD_BYTES);
      }
    });
  } catch (cause) {
    throw readFailure(path, cause);
  }
  if (checksum !== journal.checksum) throw damaged(path, "its records fail their checksum");
  return table;
}
