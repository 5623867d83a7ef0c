// Deleting a sealed segment, or moving it to an archive.

import { basename, join, resolve } from "node:path";
import { errnoOf } from "../disk/disk.ts";
import { copyBytes, createWhole, readBytes, withFile } from "../disk/files.ts";
import { StoreError } from "../errors.ts";
import { decodeSegmentHeader, SEGMENT_HEADER_BYTES } from "../format/segment-header.ts";
import type { LogContext } from "../log/context.ts";
import { merged, uncovered } from "../segments/ranges.ts";
import type { Segment } from "../segments/segment.ts";

export function sealedSegmentAt({ table, pointers }: LogContext, start: number): Segment {
  const segment = table.at(start);
  if (segment?.start === start && segment.end <= pointers.flushed) return segment;
  const message = `No sealed segment starts at position ${start}. Take one from stats().segments.`;
  throw new StoreError("STORE_INVALID_ARGUMENT", message, { position: start });
}

/** The gap is recorded first: a file that outlives the record is live again, and nothing is lost. */
export async function removeSegment(
  context: LogContext,
  segment: Segment,
  archiveTo: string | undefined,
): Promise<void> {
  const { settings, table, checkpoints, pointers } = context;
  const { disk, directory } = settings;
  const archive = archiveTo === undefined ? undefined : resolve(archiveTo);
  if (archive) await prepareArchive(context, archive, segment);

  const { gaps, damage } = checkpoints.current;
  await checkpoints.decide({
    position: pointers.flushed,
    gaps: merged([...gaps, segment]),
    damage: damage.filter((place) => uncovered(place, [segment]).length > 0),
  });
  table.remove(segment);
  try {
    if (archive) await move(context, segment, archive);
    else await disk.remove(segment.path);
  } catch (error) {
    table.add(segment);
    throw error;
  }
  await disk.syncDirectory(directory);
}

async function prepareArchive(
  context: LogContext,
  archive: string,
  segment: Segment,
): Promise<void> {
  const { disk, directory } = context.settings;
  if (archive === directory || archive.startsWith(join(directory, "/"))) {
    const message = `The archive ${archive} lies within the log. Choose a directory outside it.`;
    throw new StoreError("STORE_INVALID_ARGUMENT", message);
  }
  await disk.makeDirectory(archive);
  const name = basename(segment.path);
  if (!(await disk.list(archive)).includes(name)) return;
  const file = join(archive, name);
  const front = await withFile(disk, file, "read", (it) => readBytes(it, 0, SEGMENT_HEADER_BYTES));
  if (!decodeSegmentHeader(front, file)?.logId.equals(context.logId)) {
    const message = `${file} is not from this log. Give each log an archive of its own.`;
    throw new StoreError("STORE_FOREIGN_FILE", message, { file });
  }
}

async function move(
  { settings: { disk } }: LogContext,
  segment: Segment,
  archive: string,
): Promise<void> {
  const target = join(archive, basename(segment.path));
  try {
    await disk.rename(segment.path, target);
  } catch (error) {
    if (errnoOf(error) !== "EXDEV") throw error;
    const whole = { fromAt: 0, toAt: 0, length: segment.end - segment.start };
    await createWhole(disk, target, (copy) =>
      withFile(disk, segment.path, "read", (file) => copyBytes(file, copy, whole)),
    );
    return disk.remove(segment.path);
  }
  await disk.syncDirectory(archive);
}
