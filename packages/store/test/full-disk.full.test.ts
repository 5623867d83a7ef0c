// Needs Linux, `mkfs.ext4` and the right to mount.

import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CommitLog } from "@varve/store";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  KIB,
  labelled,
  labels,
  realLog,
  sealedIn,
  temporaryDirectory,
  upTo,
  WRITE_PATHS,
} from "./support.ts";

const MIB = 1024 * KIB;
const FULL = { code: "STORE_DISK_FULL", retriable: true };
const PATIENCE = { timeout: 20_000 };

function smallVolume(type: "tmpfs" | "ext4") {
  const directory = temporaryDirectory();
  const [image, volume] = [join(directory, "image"), join(directory, "volume")];
  mkdirSync(volume);
  if (type === "ext4") {
    execFileSync("mkfs.ext4", ["-q", "-b", "4096", "-m", "0", image, "24M"]);
    execFileSync("mount", ["-o", "loop", image, volume]);
  } else execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", volume]);
  onTestFinished(() => void execFileSync("umount", [volume]));
  return volume;
}

/** Takes every free block, as another program might. */
function exhaust(path: string) {
  for (const bytes of [MIB, 4 * KIB]) {
    expect(() => {
      for (;;) appendFileSync(path, Buffer.alloc(bytes, 1));
    }).toThrow(/ENOSPC/);
  }
}

/** Appends in bursts until one is refused, and resolves to the next label. */
async function burstUntilFull(log: CommitLog, first: number) {
  for (let next = first; ; next += 64) {
    const burst = await Promise.allSettled(
      upTo(64).map((_, n) => log.append(labelled(next + n, 20_000))),
    );
    const stored = burst.findIndex(({ status }) => status === "rejected");
    if (stored === -1) continue;
    for (const outcome of burst.slice(stored)) expect(outcome).toMatchObject({ reason: FULL });
    return next + stored;
  }
}

describe.each(["tmpfs", "ext4"] as const)("a small %s volume", (type) => {
  test.each(WRITE_PATHS)(
    "fills, frees a little, bursts and frees plenty on the %s path",
    async (writePath) => {
      const volume = smallVolume(type);
      const [directory, ballast] = [join(volume, "log"), join(volume, "ballast")];
      const options = { writePath, segmentBytes: MIB };
      writeFileSync(ballast, Buffer.alloc(8 * MIB, 1));
      let log = await realLog(options, directory);

      const first = await burstUntilFull(log, 0);
      exhaust(ballast);
      expect(await labels(log)).toEqual(upTo(first));
      await log.append(labelled(first), { reserve: true });
      await log.close();
      log = await realLog(options, directory);
      await expect(log.append(labelled("refused", 100_000))).rejects.toMatchObject(FULL);

      truncateSync(ballast, statSync(ballast).size - 1.5 * MIB);
      await expect.poll(() => log.full, PATIENCE).toBe(false);
      const second = await burstUntilFull(log, first + 1);
      expect(second).toBeGreaterThan(first + 1);

      rmSync(ballast);
      await expect.poll(() => log.full, PATIENCE).toBe(false);
      const third = await burstUntilFull(log, second);
      expect(third).toBeGreaterThan(second + 200);
      await log.close();
      log = await realLog(options, directory);
      expect([await labels(log), await log.verify()]).toEqual([upTo(third), []]);

      exhaust(ballast);
      for (const { start } of sealedIn(log).slice(0, 3)) await log.removeSegment(start);
      await expect
        .poll(() => log.append(labelled("resumed", 100_000)), PATIENCE)
        .toBeGreaterThan(0);
    },
  );
});
