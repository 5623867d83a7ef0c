import type { LogContext } from "../log/context.ts";
import type { Damage } from "../log/types.ts";
import { below } from "../segments/ranges.ts";
import { survey } from "../segments/survey.ts";
import { SegmentTable } from "../segments/table.ts";
import { Signal } from "../signal.ts";
import { iterate } from "./iterate.ts";
import { Source } from "./source.ts";

/** Reads every file's header and every frame, and lists what is wrong. Nothing may be removed meanwhile. */
export async function verify(
  context: LogContext,
  requireOpen: () => void = () => {},
): Promise<Damage[]> {
  const pointers = { ...context.pointers };
  const found = await survey(context.settings);
  const damage = below(found.damage, pointers.flushed);
  // A source of its own has no tail cache, so every byte comes from the files.
  const source = new Source({
    ...context,
    settings: { ...context.settings, maxOpenSegments: 2 },
    table: new SegmentTable(found.segments),
    pointers,
  });
  const unchanging = { signal: new Signal(), truncations: [], failure: () => undefined };
  const onDamage = (place: Damage): void => void damage.push(place);
  try {
    const frames = iterate(source, unchanging, { onDamage, upTo: "flushed" });
    while (!(await frames.next()).done) requireOpen();
  } finally {
    await source.close();
  }
  return damage.toSorted((a, b) => a.start - b.start);
}
