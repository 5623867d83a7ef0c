import { createRequire } from "node:module";
import { addressOf, bufferAt, callNow, MAP_SHARED } from "./libc.ts";

/** Mapped addresses. They are unmapped once this and all its views are collected. */
export interface Region {
  readonly address: bigint;
  readonly length: number;
  view(start: number, end: number): Buffer;
}

/** Maps the start of a file, shared. */
export type Mapper = (fd: number, length: number, protection: number) => Region;

export type MapperName = "mmap-io" | "koffi";

interface MmapIo {
  map(bytes: number, protection: number, flags: number, fd: number): Buffer;
}

/** mmap-io needs a compiler at install, so it is optional: koffi makes the same call without. */
export function loadMapper(wanted: MapperName | undefined): Mapper {
  if (wanted === "koffi") return mapWithKoffi;
  try {
    const mmapIo = loadMmapIo();
    return (fd, length, protection) => {
      const whole = mmapIo.map(length, protection, MAP_SHARED, fd);
      return {
        address: addressOf(whole),
        length,
        view: (start, end) => whole.subarray(start, end),
      };
    };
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

const REGION = Symbol("region");

const unmapWhenCollected = new FinalizationRegistry<{ address: bigint; length: number }>(
  ({ address, length }) => callNow("munmap", address, length),
);

/** Makes no buffer over the whole, which V8 would answer with a full garbage collection. */
export function mapWithKoffi(fd: number, length: number, protection: number): Region {
  const address = BigInt(callNow("mmap", null, length, protection, MAP_SHARED, fd, 0));
  const region: Region = {
    address,
    length,
    view(start, end) {
      const view = bufferAt(address + BigInt(start), end - start);
      // Every slice of the view holds its ArrayBuffer, and so keeps the addresses mapped.
      Reflect.set(view.buffer, REGION, region);
      return view;
    },
  };
  unmapWhenCollected.register(region, { address, length });
  return region;
}
