import { createRequire } from "node:module";
import { bufferAt, callNow, MAP_SHARED } from "./libc.ts";

/** Maps the start of a file, shared. The range is unmapped when the buffer is collected. */
export type Mapper = (fd: number, bytes: number, protection: number) => Buffer;

export type MapperName = "mmap-io" | "koffi";

interface MmapIo {
  map(bytes: number, protection: number, flags: number, fd: number): Buffer;
}

/** mmap-io needs a compiler at install, so it is optional: koffi makes the same call without. */
export function loadMapper(wanted: MapperName | undefined): Mapper {
  if (wanted === "koffi") return mapWithKoffi;
  try {
    const mmapIo = loadMmapIo();
    return (fd, bytes, protection) => mmapIo.map(bytes, protection, MAP_SHARED, fd);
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

const unmapWhenCollected = new FinalizationRegistry<{ address: bigint; bytes: number }>(
  ({ address, bytes }) => callNow("munmap", address, bytes),
);

function mapWithKoffi(fd: number, bytes: number, protection: number): Buffer {
  const address = BigInt(callNow("mmap", null, bytes, protection, MAP_SHARED, fd, 0));
  const buffer = bufferAt(address, bytes);
  unmapWhenCollected.register(buffer.buffer, { address, bytes });
  return buffer;
}
