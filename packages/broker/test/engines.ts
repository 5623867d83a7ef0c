// The behaviour suite runs on every engine: vitest.config.ts has a project for each, whose setup
// file calls `runOn`. A test joins by opening its broker through support.ts, and is skipped on the
// other engines at the moment that it reaches for the file engine's disk.

import { setImmediate as nextTurn } from "node:timers/promises";
import { BrokerError, type BrokerOptions } from "@varve/broker";
import {
  checkCommit,
  type Engine,
  type EngineFactory,
  type EngineHost,
  openFileEngine,
  type PartitionId,
} from "@varve/broker/engine";
import { SimulatedDisk } from "@varve/store/testing";
import { beforeEach, type TestContext } from "vitest";

export interface Backend {
  readonly name: string;
  /** Empty, and gone when the test ends. */
  newStorage(): Storage;
}

export interface Storage {
  /** An engine on what the last one left, which is closed by then. */
  open(host: Partial<EngineHost>): Promise<Engine>;
  /** Holds up the next commit, which must append at this place, and then makes it fail. */
  obstruct?(place: PartitionId & { offset: number }): Promise<Obstacle>;
}

export interface Obstacle {
  failCommit(): Promise<void>;
  remove(): Promise<unknown>;
}

/** Undefined for the file engine. */
export let backend: Backend | undefined;
let running: TestContext;

export function runOn(chosen: Backend) {
  backend = chosen;
  beforeEach((context) => void (running = context));
}

/** Ends a test that is about the file engine, unless it runs on that. */
export function fileEngineOnly(what = "the file engine") {
  if (backend) running.skip(`It is about ${what}.`);
}

type Limits = Pick<Engine, "maxBatchBytes" | "maxCommitBytes">;
const knownLimits = new Map<string, Limits>();

async function limitsWith({ segmentBytes, poolBytes, maxBatchBytes }: BrokerOptions) {
  const options = { segmentBytes, poolBytes, maxBatchBytes };
  const name = JSON.stringify(options);
  if (!knownLimits.has(name)) {
    const disk = new SimulatedDisk({ seed: 1 });
    await using engine = await openFileEngine({ ...options, dataDir: "/data", disk, onEvent() {} });
    knownLimits.set(name, {
      maxBatchBytes: engine.maxBatchBytes,
      maxCommitBytes: engine.maxCommitBytes,
    });
  }
  return knownLimits.get(name)!;
}

const powerCut = () =>
  Promise.reject(new BrokerError("BROKER_STORAGE_FAILED", "The power was cut."));

/**
 * Takes a simulated disk's place under another engine, for as much as tests of behaviour ask of one.
 * Its steps are commits. After a cut, the commits already made are stored, and every call fails.
 */
export class Power {
  steps = 0;
  alive = true;
  readonly ended: Promise<void>;
  readonly storage: Storage;
  #end = () => {};
  #host: EngineHost | undefined;
  #cutAt = Infinity;
  #cutIsLate = false;
  readonly #calls = { reads: 0, commits: 0 };
  #engine: Promise<Engine | undefined>;

  constructor(storage: Storage, freed: Promise<unknown> = Promise.resolve()) {
    this.storage = storage;
    this.#engine = freed.then(() => undefined);
    this.ended = new Promise((resolve) => (this.#end = resolve));
  }

  /** It takes no more than the file engine would with these options, so that tests meet the limits. */
  engineLike(options: BrokerOptions): EngineFactory {
    return async (host) => {
      if (!this.alive) return powerCut();
      this.#host = host;
      const opening = this.close().then(() => this.storage.open(host));
      this.#engine = opening.catch(() => undefined);
      return this.#watched(await this.#answer(opening, "reads"), await limitsWith(options));
    };
  }

  async close() {
    await (await this.#engine)?.close();
  }

  /** The state's keys as a dump shows them. The broker must be closed. */
  async stateKeys() {
    await using engine = await this.storage.open(this.#host!);
    const keys: string[] = [];
    for (let from = Buffer.alloc(0); ;) {
      const page = await engine.scan({ from, limit: 1000 });
      if (page.length === 0) return keys;
      keys.push(...page.map(({ key }) => this.#host!.glossary.label(key)));
      from = Buffer.concat([page.at(-1)!.key, Buffer.of(0)]);
    }
  }

  cutPowerAfter(steps: number) {
    this.#cutAt = this.steps + steps;
    // Every other cut comes just too late to stop its commit.
    this.#cutIsLate = steps % 2 === 1;
  }

  cutPower() {
    this.#die();
    return new Power(this.storage, this.close());
  }

  async idle(exception?: "but for commits") {
    const busy = () => this.#calls.reads + (exception ? 0 : this.#calls.commits) > 0;
    for (let quiet = 0; quiet < 5; await nextTurn()) quiet = this.alive && busy() ? 0 : quiet + 1;
  }

  #die() {
    this.alive = false;
    this.#end();
  }

  #watched(engine: Engine, most: Limits) {
    const limits = {
      maxBatchBytes: Math.min(engine.maxBatchBytes, most.maxBatchBytes),
      maxCommitBytes: Math.min(engine.maxCommitBytes, most.maxCommitBytes),
    };
    const watchedCall =
      (method: Function, name: string | symbol) =>
      (...args: unknown[]) => {
        const fromMemory = ["offsets", "isDropped", "topicIds", "stats"].includes(String(name));
        if (fromMemory) return method.apply(engine, args);
        if (!this.alive) return name === "close" ? Promise.resolve() : powerCut();
        if (name === "commit") checkCommit(args[0]!, limits);
        const changes =
          name === "commit" &&
          Object.values(args[0]!).some((part) => Array.isArray(part) && part.length > 0);
        if ((changes || name === "rewrite") && this.steps++ >= this.#cutAt) {
          this.#die();
          if (!this.#cutIsLate) return powerCut();
        }
        return this.#answer(method.apply(engine, args), name === "commit" ? "commits" : "reads");
      };
    return new Proxy(engine, {
      get(_, name) {
        const value = Reflect.get(Object.hasOwn(limits, name) ? limits : engine, name);
        return typeof value === "function" ? watchedCall(value, name) : value;
      },
    });
  }

  #answer<Result>(call: Promise<Result>, kind: "reads" | "commits") {
    this.#calls[kind]++;
    return call.finally(() => {
      this.#calls[kind]--;
      return this.alive ? undefined : powerCut();
    });
  }
}
