// Random operations and power cuts, on a broker and on its model.

import { isDeepStrictEqual } from "node:util";
import type { Delivery, Member } from "@varve/broker";
import { SeededRandom } from "@varve/store/testing";
import { expect } from "vitest";
import * as Model from "./messaging-model.ts";
import { Rig, values } from "./messaging-support.ts";
import { all, KIB, Machine, padded, upTo } from "./support.ts";

const STEP_MS = 2000;

/** What to do to each, and so to get the same answer. Each is one commit, unless it says `several`. */
interface Operation {
  real(): Promise<unknown>;
  model(world: Model.World): unknown;
  several?: boolean;
}

export class Trial {
  readonly rig: Rig;
  /** The answers and states that came up. */
  readonly seen = new Set<string>();
  readonly #random: SeededRandom;
  #world!: Model.World;
  #members = new Map<Model.Group, Member>();
  /** Stale ones stay, to be tried again. */
  #leases: (Model.Claim & { delivery: Delivery })[] = [];
  #serial = 0;

  constructor(seed: number) {
    this.#random = new SeededRandom(seed);
    this.rig = new Rig(new Machine({ poolBytes: 4096 * KIB }, seed));
  }

  async run(operations: number) {
    const { rig } = this;
    rig.broker = await rig.machine.open();
    await rig.broker.topics.create("t", { partitions: 2, config: { "retention.ms": "9000" } });
    this.#world = Model.newWorld(rig.now);
    await this.#join();
    for (const _ of upTo(operations)) {
      const operation = this.#choose();
      if (!operation.several && this.#random.chance(0.1)) await this.#interrupt(operation);
      else {
        const answer = await operation.real().catch(({ code, stack }) => code ?? stack);
        expect(answer).toEqual(operation.model(this.#world));
        this.seen.add(String(answer));
      }
      if (this.#random.chance(0.2)) expect(await this.#view()).toEqual(Model.view(this.#world));
    }
    expect(await this.#view()).toEqual(Model.view(this.#world));
    await rig.broker.close();
    await rig.machine.expectSound();
  }

  /** An operation that was answered has happened. One that was not has, or has not at all. */
  async #interrupt(operation: Operation) {
    const { rig } = this;
    const { disk } = rig.machine;
    const worlds = [structuredClone(this.#world), this.#world];
    operation.model(worlds[0]!);
    disk.cutPowerAfter(this.#random.below(4));
    const answered = await Promise.race([
      operation.real().then(
        () => true,
        () => false,
      ),
      disk.ended,
    ]);
    rig.machine.age(STEP_MS / 2);
    await rig.restart(this.#pick(["cutPower", "cutPower", "rebuild"] as const));
    await rig.wait(0);
    await this.#join();
    for (const world of worlds) {
      Model.restart(world, STEP_MS);
      Model.pass(world, STEP_MS);
    }
    const view = await this.#view();
    const possible = answered ? worlds.slice(0, 1) : worlds;
    const matching = possible.filter((world) => isDeepStrictEqual(Model.view(world), view));
    if (matching.length === 0) expect(view).toEqual(Model.view(possible[0]!));
    this.#world = matching[0]!;
    this.seen.add(this.#world === worlds[0] ? "survived" : "undone");
  }

  #choose(): Operation {
    const { rig } = this;
    const group = this.#pick(Model.GROUP_NAMES);
    const roll = this.#random.below(100);
    if (roll < 22) {
      const [draft, dedupeId] = [this.#draft(), this.#maybe(0.2, this.#pick(["x", "y"]))];
      const message = { ...outgoing(draft), dedupeId, dedupeWindowMs: Model.DEDUPE_MS };
      return {
        real: async () =>
          (await rig.broker.send("t", [message]))[0]!.duplicate ? "duplicate" : "stored",
        model: (world) => Model.send(world, draft, dedupeId),
      };
    }
    if (roll < 42) return this.#receive(group);
    if (roll < 62) {
      const answers = this.#someLeases(6).map((lease) => ({
        lease,
        outcome: this.#pick([
          "acknowledge",
          "acknowledge",
          "retry",
          "retry",
          "release",
          "reject",
        ] as const),
      }));
      return {
        real: () =>
          rig.subscriptions.settle(
            answers.map(({ lease, outcome }) => ({ ...lease.delivery, outcome })),
          ),
        model: (world) => answers.map(({ lease, outcome }) => Model.answer(world, lease, outcome)),
        several: new Set(answers.map(({ lease }) => lease.group)).size > 1,
      };
    }
    if (roll < 72)
      return {
        real: () => rig.wait(STEP_MS),
        model: (world) => Model.pass(world, STEP_MS),
        several: true,
      };
    if (roll < 77) {
      const [timerId, cancels] = [this.#timerId(), this.#random.chance(0.5)];
      return {
        real: () => (cancels ? rig.timers.cancel("t", timerId) : rig.timers.fire("t", timerId)),
        model: (world) => Model.endTimer(world, timerId, cancels ? "cancelled" : "fired"),
      };
    }
    if (roll < 89) return this.#transaction();
    if (roll < 92) {
      const how = this.#pick(["released", "lost", "kept"] as const);
      return {
        real: () =>
          this.#members
            .get(group)!
            .leave(how)
            .then(() => this.#join([group])),
        model: (world) => Model.leave(world, group, how),
      };
    }
    if (roll < 94) {
      const paused = this.#random.chance(0.3);
      return {
        real: () => rig.subscriptions[paused ? "pause" : "resume"]("t", group),
        model: (world) => void (world.groups[group].paused = paused),
      };
    }
    if (roll < 96)
      return {
        real: async () => (await rig.subscriptions.redrive("t", group)).done,
        model: (world) => Model.redrive(world, group),
      };
    return this.#cleanUp();
  }

  /** The model does not say how far retention gets, only what that must not take. */
  #cleanUp(): Operation {
    const { broker } = this.rig;
    return {
      real: () => broker.cleanUp(),
      model: (world) => {
        for (const [at, partition] of world.partitions.entries())
          partition.start = broker.offsets("t", at).start;
        const pending = Object.values(world.groups).flatMap((group) => group.pending);
        if (
          pending.some(({ message }) => message.offset < world.partitions[message.partition]!.start)
        )
          this.seen.add("rescued");
      },
      several: true,
    };
  }

  #receive(group: Model.Group): Operation {
    const got: Delivery[] = [];
    const real = async () => {
      for (
        let some;
        (some = await this.#members
          .get(group)!
          .receive({ leaseMs: Model.LEASE_MS, maxMessages: 1000 })).length > 0;
      )
        got.push(...some);
      return got.map((one) => `${values([one]).join()} ${one.attempt}`).sort();
    };
    const model = (world: Model.World) => {
      const given = Model.receive(world, group);
      for (const claim of given) {
        const delivery = got.find((one) => values([one])[0] === claim.value);
        if (delivery) this.#leases.push({ ...claim, delivery });
      }
      return given.map(({ value, attempt }) => `${value} ${attempt}`).sort();
    };
    // An expiry can free a message that only the next receive leases.
    const expiring = this.#world.groups[group].pending.some(
      ({ message }) => message.expiresAt !== undefined,
    );
    return { real, model, several: expiring };
  }

  #transaction(): Operation {
    const { transactions } = this.rig;
    const known = Object.keys(this.#world.transactions).slice(-3);
    if (known.length > 0 && this.#random.chance(0.6)) {
      const [id, commits] = [this.#pick(known), this.#random.chance(0.7)];
      return {
        real: () => (commits ? transactions.commit("p", id) : transactions.rollBack("p", id)),
        model: (world) => Model.conclude(world, id, commits ? "committed" : "rolled-back"),
      };
    }
    const [id, leases] = [`${this.#serial++}`, [...new Set(this.#someLeases(2))]];
    const drafts = upTo(this.#random.below(4)).map(() => this.#draft());
    const claims = leases.map(({ group, value, serial }) => ({ group, value, serial }));
    const contents = {
      messages: drafts.map((draft) => ({ ...outgoing(draft), topic: "t" })),
      acknowledge: leases.map(({ delivery }) => delivery),
    };
    return {
      real: () => transactions.prepare("p", id, contents),
      model: (world) => Model.prepare(world, id, drafts, claims),
    };
  }

  async #view(): Promise<ReturnType<typeof Model.view>> {
    const { broker, subscriptions, timers, transactions } = this.rig;
    const partitions = [];
    for (const partition of upTo(2)) {
      const messages = await all(broker.read("t", { partition }));
      partitions.push(messages.map((one) => `${one.offset}:${values([one]).join()}`));
    }
    const groups = [];
    for (const group of Model.GROUP_NAMES) {
      const { paused, acknowledged, deadLetters } = await subscriptions.describe("t", group);
      const { items: pending } = await subscriptions.pending("t", group, { limit: 1000 });
      const { items: dead } = await subscriptions.deadLetters("t", group, { limit: 1000 });
      expect(dead).toHaveLength(deadLetters);
      for (const what of [
        ...pending.map(({ state }) => state),
        ...dead.map(({ reason }) => reason),
      ])
        this.seen.add(what);
      groups.push({
        paused,
        acknowledged,
        pending: pending
          .map((one) => `${one.partition}/${one.offset} ${one.state} ${one.attempts}`)
          .sort(),
        dead: dead
          .map(
            (one) =>
              `${one.partition}/${one.offset} ${values([one.message]).join()} ${one.attempts}`,
          )
          .sort(),
      });
    }
    const { items } = await timers.list({ limit: 1000 });
    expect(items).toHaveLength(timers.count());
    return {
      partitions,
      groups,
      timers: items.map((one) => `${values([one]).join()} ${one.dueAt}`).sort(),
      open: (await transactions.list()).items.map(({ id }) => id).sort(),
    };
  }

  async #join(groups = Model.GROUP_NAMES) {
    for (const group of groups) {
      const options = {
        ...Model.GROUPS[group],
        retries: Model.RETRIES,
        backoffMs: Model.BACKOFF_MS,
      };
      this.#members.set(group, await this.rig.subscriptions.join("t", group, options));
    }
  }

  #draft(): Model.Draft {
    const delayMs = this.#maybe(0.3, 1 + this.#random.below(4 * STEP_MS));
    return {
      value: `m${this.#serial++}`,
      partition: this.#random.below(2),
      key: this.#pick(["a", "a", "b", undefined]),
      tag: this.#maybe(0.8, "wanted"),
      expiresAt: this.#maybe(0.1, this.#world.now + this.#random.below(4 * STEP_MS)),
      delayMs,
      timerId: delayMs === undefined ? undefined : this.#maybe(0.7, this.#timerId()),
    };
  }

  #someLeases(most: number) {
    const recent = this.#leases.slice(-12);
    return recent.length === 0
      ? []
      : upTo(this.#random.below(most + 1)).map(() => this.#pick(recent));
  }

  #timerId() {
    return this.#pick(["one", "two", "three"]);
  }

  #pick<Item>(items: readonly Item[]) {
    return items[this.#random.below(items.length)] as Item;
  }

  #maybe<Value>(chance: number, value: Value) {
    return this.#random.chance(chance) ? value : undefined;
  }
}

function outgoing(draft: Model.Draft) {
  return { ...draft, value: padded(draft.value, KIB) };
}
