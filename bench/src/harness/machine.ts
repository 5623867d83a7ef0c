import { statfsSync } from "node:fs";
import { availableParallelism, cpus, release, totalmem } from "node:os";
import { BenchError } from "./errors.ts";
import { figure, GB, GIB } from "./units.ts";

/** By the magic numbers that `statfs` reports. */
const FILE_SYSTEMS: Readonly<Record<number, string>> = {
  0xef53: "ext4",
  0x58465342: "XFS",
  0x9123683e: "Btrfs",
  0x2fc12fc1: "ZFS",
  0x794c7630: "overlayfs",
  0x01021994: "tmpfs",
};

export function describeMachine(directory: string): string {
  const fileSystem = FILE_SYSTEMS[statfsSync(directory).type] ?? "an unknown file system";
  const cores = `${availableParallelism()} × ${cpus()[0]?.model ?? "unknown processor"}`;
  const kernel = release().split("-")[0];
  return `${cores}, ${figure(totalmem() / GIB)} GiB, ${fileSystem}, Linux ${kernel}, Node ${process.versions.node}`;
}

/** Throws unless figures can be measured here, with `bytes` of data in `directory`. */
export function requireSuitableMachine(directory: string, bytes: number): void {
  if (process.platform !== "linux")
    throw unsuitable("The benchmarks read /proc; run them on Linux.");
  const cure = "give --data-dir a directory on a disk with room";
  let space;
  try {
    space = statfsSync(directory);
  } catch {
    throw unsuitable(`${directory} cannot be used; ${cure}.`);
  }
  if (FILE_SYSTEMS[space.type] === "tmpfs") {
    throw unsuitable(`${directory} is in memory, where a sync does nothing; ${cure}.`);
  }
  if (space.bavail * space.bsize < bytes) {
    throw unsuitable(`${directory} has less than the ${figure(bytes / GB)} GB needed; ${cure}.`);
  }
}

function unsuitable(message: string): BenchError {
  return new BenchError("BENCH_INVALID_ARGUMENT", message);
}
