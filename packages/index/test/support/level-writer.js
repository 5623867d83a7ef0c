// Takes checkpoints until killed. Checkpoint n sets every key to n, and moves one more key along.
import { openLevelIndex } from "@varve/index";

const [path, keys] = process.argv.slice(2);
const index = await openLevelIndex(path, { autoCheckpoint: false });
for (let round = Number(index.mark ?? 0) + 1; ; round++) {
  const value = Buffer.alloc(1000, `${round},`);
  for (let key = 0; key < Number(keys); key++) index.put(Buffer.from(`key ${key}`), value);
  index.delete(Buffer.from(`round ${round - 1}`));
  index.put(Buffer.from(`round ${round}`), value);
  await index.checkpoint(Buffer.from(String(round)));
  process.send(round);
}
