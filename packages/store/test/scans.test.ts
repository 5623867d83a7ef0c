import { randomBytes } from "node:crypto";
import { systemDisk } from "@varve/store";
import { expect, test } from "vitest";
import { KIB, realLog, temporaryDirectory } from "./support.ts";

const MIB = KIB * KIB;
/** Within one read, across two, across three, and ending just where one does. */
const SIZES = [0, 100, 512 * KIB - 64, 520 * KIB, 7, 2 * MIB - 32, 5 * MIB, 30 * KIB, 2 * MIB + 1];

test("a long scan gives every frame whole, and reads no byte twice", async () => {
  const [real, directory] = [systemDisk(), temporaryDirectory()];
  let [readBytes, reading] = [0, 0];
  const disk: typeof real = {
    ...real,
    async open(...args) {
      const file = await real.open(...args);
      const read = file.read.bind(file);
      file.read = (into, at) => {
        readBytes += into.length;
        reading++;
        return read(into, at).finally(() => reading--);
      };
      return file;
    },
  };
  const options = { disk, segmentBytes: 16 * MIB };
  const payloads = [...SIZES, ...SIZES.toReversed()].map((bytes) => randomBytes(bytes));
  const writer = await realLog(options, directory);
  for (const payload of payloads) await writer.append(payload);
  await writer.close();

  const log = await realLog(options, directory);
  readBytes = 0;
  let found = 0;
  for await (const { payload } of log.frames())
    expect(payload.equals(payloads[found++])).toBe(true);
  expect(found).toBe(payloads.length);
  expect(readBytes).toBeLessThan(log.pointers.flushed + 128 * KIB);

  // One that is left early has no read under way.
  for await (const { payload } of log.frames()) if (payload.length > MIB) break;
  expect(reading).toBe(0);
});
