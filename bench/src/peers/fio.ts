import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { systemDisk } from "@varve/store";
import { run } from "../harness/child.ts";
import { wrongData } from "../harness/errors.ts";
import { findProgram } from "../harness/programs.ts";
import type { Sample } from "../harness/rounds.ts";
import type { Session } from "../harness/session.ts";
import { MB, MIB } from "../harness/units.ts";

export interface FioEngine {
  readonly engine: string;
  readonly direct: boolean;
}

export const FIO_ENGINES: readonly FioEngine[] = ["psync", "io_uring", "libaio", "mmap"].flatMap(
  (engine) => [true, false].map((direct) => ({ engine, direct })),
);

export interface Writes {
  readonly sizeBytes: number;
  readonly count: number;
}

/** `fresh`: allocated and never written, so that each sync also records their first use. */
export type Blocks = "fresh" | "written";

interface FioReport {
  readonly jobs: readonly {
    readonly write: { readonly total_ios: number; readonly runtime: number };
    readonly sync: { readonly lat_ns: { readonly N: number } };
  }[];
}

export async function fioVersion(): Promise<string> {
  return (await run("fio", findProgram("fio"), ["--version"])).trim();
}

export function fioArguments(
  { engine, direct }: FioEngine,
  { sizeBytes, count }: Writes,
): string[] {
  return [
    "--name=append",
    "--filename=log",
    "--rw=write",
    `--bs=${sizeBytes}`,
    `--size=${sizeBytes * count}`,
    "--fdatasync=1",
    `--ioengine=${engine}`,
    `--direct=${Number(direct)}`,
  ];
}

export function nameOf({ engine, direct }: FioEngine): string {
  return `${engine} ${direct ? "direct" : "buffered"}`;
}

export function bytesOf(writes: Writes): number {
  return writes.sizeBytes * writes.count;
}

/** Writes one file from start to end, with a sync after each write. */
export async function fioRound(
  session: Session,
  engine: FioEngine,
  writes: Writes,
  blocks: Blocks,
): Promise<Sample<"MB/s">> {
  await using scratch = session.scratch();
  await prepare(join(scratch.path, "log"), bytesOf(writes), blocks);
  const bypassesCache = engine.direct && engine.engine !== "mmap";
  const seconds = await session.undisturbed(bypassesCache ? 0 : bytesOf(writes), () =>
    write(scratch.path, engine, writes),
  );
  return { "MB/s": bytesOf(writes) / MB / seconds };
}

/** No part of fio's time. */
async function prepare(path: string, bytes: number, blocks: Blocks): Promise<void> {
  const file = await systemDisk().open(path, "create");
  try {
    await file.allocate(bytes);
    if (blocks === "written") {
      const filler = randomBytes(MIB);
      for (let at = 0; at < bytes; at += MIB)
        await file.write([filler.subarray(0, bytes - at)], at);
    }
    await file.sync();
    await file.evict();
  } finally {
    await file.close();
  }
}

/** Resolves to the seconds that the writes and their syncs took, by fio's own clock. */
async function write(directory: string, engine: FioEngine, writes: Writes): Promise<number> {
  const args = [...fioArguments(engine, writes), "--output-format=json"];
  const output = await run("fio", findProgram("fio"), args, { cwd: directory });
  const json = output.slice(output.indexOf("{"), output.lastIndexOf("}") + 1);
  const [job] = (JSON.parse(json) as FioReport).jobs;
  // fio leaves out the sync after its last write.
  if (job?.write.total_ios !== writes.count || job.sync.lat_ns.N < writes.count - 1) {
    throw wrongData(
      `fio made ${job?.write.total_ios} writes and ${job?.sync.lat_ns.N} syncs of ${writes.count}`,
    );
  }
  return job.write.runtime / 1000;
}
