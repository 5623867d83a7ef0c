import { evictDirectory } from "../../harness/page-cache.ts";
import { privateBytes } from "../../harness/proc.ts";
import { spread } from "../../harness/random.ts";
import type { Session } from "../../harness/session.ts";
import { MB } from "../../harness/units.ts";
import { Worker } from "../../harness/worker.ts";
import type { LayerName } from "./layers.ts";
import type { GrowthMethods, Located } from "./worker.ts";

const WORKER = new URL("./worker.js", import.meta.url);
const WARM_UP_LOOKUPS = 1000;

export interface Round {
  /** Appended, and then left behind by `kill -9`. */
  readonly tailBatches: number;
  readonly lookups: number;
}

type Lookup = "read" | "find";

const LOOKUPS: Record<LayerName, Lookup[]> = {
  Store: ["read"],
  Broker: ["read", "find"],
  Timers: ["read"],
};

export type Measure = "append" | "restart" | `${Lookup} ${"cold" | "cached"}` | "memory";

/** A directory that one layer has filled, and the address of every batch in it. */
export class History {
  readonly #session: Session;
  readonly #layer: LayerName;
  readonly #directory: string;
  readonly #timestamp = Date.now();
  /** Kept here, where it is no part of the measured process's memory. */
  #addresses: number[] = [];
  #filled = 0;

  constructor(session: Session, layer: LayerName, directory: string) {
    this.#session = session;
    this.#layer = layer;
    this.#directory = directory;
  }

  async fill(batches: number): Promise<void> {
    await using worker = this.#start();
    await this.#open(worker);
    await this.#append(worker, batches);
    await worker.call("close");
    this.#filled = batches;
  }

  /** Starts and ends with a cleanly closed directory, so that every round's tail is the same. */
  async round({ tailBatches, lookups }: Round): Promise<Partial<Record<Measure, number>>> {
    const tailStart = this.#addresses.length;
    await using doomed = this.#start();
    await this.#goCold();
    await this.#open(doomed);
    const append = await this.#append(doomed, tailBatches);
    await doomed.kill();

    await using worker = this.#start();
    await this.#goCold();
    const restart = (await this.#open(worker)) + (await this.#append(worker, 1));
    const sample: Partial<Record<Measure, number>> = { append, restart };
    for (const lookup of LOOKUPS[this.#layer]) {
      // Always the same batch, which warms the compiler and no cache.
      await worker.call(lookup, this.#locate(Array<number>(WARM_UP_LOOKUPS).fill(tailStart)));
      await this.#goCold();
      const seed = this.#addresses.length + (lookup === "find" ? 1 : 0);
      const chosen = this.#locate(spread(lookups, this.#filled, seed));
      sample[`${lookup} cold`] = await worker.call(lookup, chosen);
      sample[`${lookup} cached`] = await worker.call(lookup, chosen);
    }
    sample.memory = privateBytes(worker.pid) / MB;

    const tail = Array.from({ length: tailBatches + 1 }, (_, at) => tailStart + at);
    await worker.call("read", this.#locate(tail));
    await worker.call("close");
    return sample;
  }

  #start(): Worker<GrowthMethods> {
    return new Worker(`The ${this.#layer.toLowerCase()}`, WORKER);
  }

  #open(worker: Worker<GrowthMethods>): Promise<number> {
    return worker.call("open", this.#layer, this.#directory, this.#timestamp);
  }

  async #append(worker: Worker<GrowthMethods>, batches: number): Promise<number> {
    const { ms, addresses } = await worker.call("append", this.#addresses.length, batches);
    this.#addresses = this.#addresses.concat(addresses);
    return ms;
  }

  async #goCold(): Promise<void> {
    await evictDirectory(this.#directory);
    await this.#session.settle();
  }

  #locate(numbers: readonly number[]): Located[] {
    return numbers.map((number) => [number, this.#addresses[number] ?? Number.NaN]);
  }
}
