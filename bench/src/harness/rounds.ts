import { compare, type Comparison, type Target } from "./statistics.ts";
import { figure } from "./units.ts";

/** What one round measured, by name. */
export type Sample<Measure extends string> = Readonly<Record<Measure, number>>;

/** A system, in one configuration, and what its rounds have measured so far. */
export class Contender<Measure extends string> {
  readonly name: string;
  readonly #measure: () => Promise<Partial<Sample<Measure>>>;
  readonly #samples: Partial<Sample<Measure>>[] = [];

  constructor(name: string, measure: () => Promise<Partial<Sample<Measure>>>) {
    this.name = name;
    this.#measure = measure;
  }

  async round(): Promise<void> {
    const sample = await this.#measure();
    this.#samples.push(sample);
    const figures = Object.entries(sample).map(
      ([name, value]) => `${name} ${figure(Number(value))}`,
    );
    console.error(`  ${this.name}: ${figures.join(", ")}`);
  }

  samples(measure: Measure): number[] {
    return this.#samples.flatMap((sample) => sample[measure] ?? []);
  }

  against(peer: Contender<Measure>, measure: Measure, title: string, target?: Target): Comparison {
    const [ours, theirs] = [this.samples(measure), peer.samples(measure)];
    return compare({ measure: title, peer: peer.name, ours, theirs, target });
  }
}

/** Gives each its turn in every round, starting one further each time so that none always leads. */
export async function alternate(
  contenders: readonly { round(): Promise<void> }[],
  rounds: number,
): Promise<void> {
  for (let round = 0; round < rounds; round++) {
    const first = round % contenders.length;
    for (const contender of [...contenders.slice(first), ...contenders.slice(0, first)]) {
      await contender.round();
    }
  }
}
