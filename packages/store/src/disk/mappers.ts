import { createRequire } from "node:module";
import { bufferAt, callNow, MAP_SHARED } from "./libc.ts";

/** Maps the start of a file, shared. It is unmapped once the buffer and its slices are collected. */
export type Mapper = (fd: number, length: number, protection: number) => Buffer;

export type MapperName = "mmap-io" | "koffi";

interface MmapIo {
  map(bytes: number, protection: number, flags: number, fd: number): Buffer;
}

/** mmap-io needs a compiler at install, so it is optional: koffi makes the same call without. */
export function loadMapper(wanted: MapperName | undefined): Mapper {
  if (wanted === "koffi") return mapWithKoffi;
  try {
    const mmapIo = loadMmapIo();
    return (fd, length, protection) => mmapIo.map(length, protection, MAP_SHARED, fd);
  } catch (error) {
    if (wanted === "mmap-io") throw error;
    return mapWithKoffi;
  }
}

function loadMmapIo(): MmapIo {
  const require = createRequire(import.meta.url);
  const { platform, arch, versions } = process;
  const addon = `mmap-io/build/binding/Release/node-v${versions.modules}-${platform}-${arch}`;
  try {
    // Its own entry takes 70 ms to work out this path.
    return require(`${addon}/mmap_io.node`) as MmapIo;
  } catch {
    return require("mmap-io") as MmapIo;
  }
}

const unmapWhenCollected = new FinalizationRegistry<{ address: bigint; length: number }>(
  ({ address, length }) => callNow("munmap", address, length),
);

function mapWithKoffi(fd: number, length: number, protection: number): Buffer {
  const address = BigInt(callNow("mmap", null, length, protection, MAP_SHARED, fd, 0));
  const bytes = bufferAt(address, length);
  unmapWhenCollected.register(bytes.buffer, { address, length });
  return bytes;
}
