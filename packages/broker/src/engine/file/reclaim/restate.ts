import { frameBytes } from "@varve/store";
import { pace } from "../../../waiting.ts";
import { inCommits } from "../../limits.ts";
import type { StateEntry } from "../entries.ts";
import { busy } from "../errors.ts";
import { floorEntry, SPACE } from "../key-spaces.ts";
import { requireRoom } from "./room.ts";
import { pieceBytes, type Workspace } from "./workspace.ts";

/**
 * Logs all live state again, a page at a time, and then a floor where that began. No segment
 * below the floor is needed for its state any more. Resolves to the bytes that it logged.
 */
export async function restate(work: Workspace, signal: AbortSignal): Promise<number> {
  const { indexes, committer, settings, log } = work;
  const failures = committer.failures;
  const floor = log.pointers.written;
  await committer.barrier();
  const sizeOf = ({ key, value }: StateEntry): number => key.length + (value?.length ?? 0);
  let total = 0;
  try {
    // A key that changes after its page was asked for is logged by that change, with a newer value.
    let changed = committer.watchState();
    for await (const page of indexes.state.pages()) {
      const old = page
        .filter(({ key, position }) => position < floor && key[0] !== SPACE.floor)
        .map(({ key, value }): StateEntry => ({ kind: "state", key, value }));
      let bytes = 0;
      for (const piece of inCommits(old, sizeOf, pieceBytes(work))) {
        await requireRoom(
          work,
          "relocation",
          piece.reduce((sum, one) => sum + frameBytes(sizeOf(one)), 0),
        );
        const unchanged = piece.filter(({ key }) => !changed(key));
        const frames = await committer.append(unchanged, true);
        for (const { payloadBytes } of frames) bytes += frameBytes(payloadBytes);
      }
      total += bytes;
      await pace(settings.clock, bytes, settings.cleanupBytesPerSecond, signal);
      changed = committer.watchState();
    }
  } finally {
    committer.unwatchState();
  }
  // A change that failed has logged nothing, and its key was passed over. One that has yet to fail
  // takes the floor along.
  if (committer.failures !== failures) throw busy("Commits failed while state was logged again");
  await committer.append([floorEntry(floor)], true);
  return total;
}
