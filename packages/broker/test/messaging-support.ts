import { setImmediate as nextTurn } from "node:timers/promises";
import type { Answer, Broker, BrokerOptions, Delivery, Member } from "@varve/broker";
import type { Engine, EngineFactory } from "@varve/broker/engine";
import { fileEngineOnly, type Storage } from "./engines.ts";
import { all, KIB, Machine, padded, upTo } from "./support.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

/** A broker on a simulated machine, which tests may restart and move through time. */
export class Rig {
  readonly machine: Machine;
  broker!: Broker;

  static async open(options: BrokerOptions = {}, seed = 1) {
    const rig = new Rig(new Machine(options, seed));
    rig.broker = await rig.machine.open();
    return rig;
  }

  constructor(machine: Machine) {
    this.machine = machine;
  }

  get subscriptions() {
    return this.broker.subscriptions;
  }

  get timers() {
    return this.broker.timers;
  }

  get transactions() {
    return this.broker.transactions;
  }

  get now() {
    return this.machine.clock.now();
  }

  /** It takes a second. */
  async restart(how: "cutPower" | "kill" | "rebuild" = "cutPower", options: BrokerOptions = {}) {
    this.machine[how === "kill" ? "kill" : "cutPower"]();
    if (how === "rebuild") await this.machine.deleteIndex();
    this.broker = await this.machine.open(options);
  }

  async wait(ms: number) {
    this.machine.age(ms);
    await this.broker.catchUp();
  }

  /** Each as `key=value`, or only a value. */
  send(topic: string, ...messages: string[]) {
    return this.broker.send(
      topic,
      messages.map((text) => ({ key: /^(.*)=/.exec(text)?.[1], value: text })),
    );
  }

  answer(deliveries: readonly Delivery[], outcome: Answer["outcome"], rest: Partial<Answer> = {}) {
    return this.subscriptions.settle(deliveries.map((lease) => ({ ...lease, outcome, ...rest })));
  }

  /** Receives and acknowledges until there is nothing more. */
  async drain(member: Member) {
    const seen: string[] = [];
    for (let got = await member.receive(); got.length > 0; got = await member.receive()) {
      seen.push(...values(got));
      await this.answer(got, "acknowledge");
    }
    return seen;
  }

  async stored(topic: string) {
    const partitions = upTo(this.broker.topics.get(topic)?.partitions ?? 0);
    const read = partitions.map((partition) => all(this.broker.read(topic, { partition })));
    return values((await Promise.all(read)).flat());
  }

  /** Fills and frees many segments. */
  async churn(segments = 12) {
    for (const _ of upTo(segments * 3))
      await this.broker.send("churn", [{ value: padded("", 20 * KIB) }]);
    await this.broker.topics.purge("churn");
    await this.broker.cleanUp();
    await this.broker.cleanUp();
  }

  /** Resolves once the broker has done what it can, though a call to the disk may be held. */
  async still() {
    const { disk, power } = this.machine;
    await power?.idle();
    for (let still = 0, steps = -1; still < 50; await nextTurn())
      [still, steps] = [steps === disk.steps ? still + 1 : 0, disk.steps];
  }

  /** Restarts. The first read of messages then takes one batch, and returns only when it is let. */
  async stallFirstRead() {
    this.machine.cutPower();
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    const engine: EngineFactory = async (host) => {
      const { power } = this.machine;
      const opened = await (power
        ? power.engineLike(this.machine.options())(host)
        : this.machine.openEngine());
      const read = opened.read.bind(opened);
      let first = true;
      const stalling: Engine["read"] = async (id, range) => {
        if (!first) return read(id, range);
        first = false;
        const lease = await read(id, { ...range, maxBytes: 0 });
        await released;
        return lease;
      };
      return new Proxy(opened, {
        get(_, name) {
          const value = name === "read" ? stalling : Reflect.get(opened, name);
          return typeof value === "function" ? value.bind(opened) : value;
        },
      });
    };
    this.broker = await this.machine.open({ engine });
    return release;
  }

  /**
   * Makes `calls` behind a commit that then fails, and resolves to their codes. On the file engine,
   * `lastly` runs in the turn of the failure.
   */
  async failing(calls: () => Promise<unknown>[], lastly = () => {}) {
    const { disk, clock } = this.machine;
    await this.broker.topics.ensure("filler");
    await disk.idle();
    if (this.machine.power) return this.#failingOn(this.machine.power.storage, calls);
    let letThrough = () => {};
    const gate = new Promise<void>((resolve) => (letThrough = resolve));
    const stop = disk.intercept(({ operation, path }) =>
      operation === "allocate" && path.endsWith(".tmp") ? gate : undefined,
    );
    const filling = upTo(8).map(() =>
      codeOf(this.broker.send("filler", [{ value: padded("", 25 * KIB) }])),
    );
    const codes = calls().map(codeOf);
    await this.still();
    lastly();
    clock.advance(5000);
    await Promise.all(filling);
    stop();
    letThrough();
    return Promise.all(codes);
  }

  async #failingOn(storage: Storage, calls: () => Promise<unknown>[]) {
    if (!storage.obstruct) fileEngineOnly("commits that fail, which this engine's never do");
    const obstacle = await storage.obstruct!({
      topicId: this.broker.topics.get("filler")!.id,
      partition: 0,
      offset: this.broker.offsets("filler", 0).end,
    });
    const filling = codeOf(this.broker.send("filler", [{ value: "" }]));
    const codes = calls().map(codeOf);
    await this.machine.power!.idle("but for commits");
    await obstacle.failCommit();
    await filling;
    await obstacle.remove();
    return Promise.all(codes);
  }
}

function codeOf(call: Promise<unknown>) {
  return call.then(
    () => "done",
    ({ code }) => code as string,
  );
}

export function values(messages: readonly { value: Buffer | null }[]) {
  return messages.map(({ value }) => String(value).trimEnd());
}
