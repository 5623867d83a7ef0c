// The same requests go to Varve and to Kafka. A script leads a group through each of its states, and
// in each it makes generated calls that do not change who the members are.

import { connect } from "node:net";
import { startKafka } from "@varve/bench";
import * as wire from "@varve/protocol";
import { expect, onTestFinished, test } from "vitest";
import { RawClient, until } from "../../apps/server/test/kafka-support.ts";
import { given, reading } from "../../packages/broker/test/groups-support.ts";
import { scratchDirectory, seededRandom, ServerProcess } from "../support/index.ts";

const { seed } = seededRandom();
const CALLS_IN_A_STATE = 80;
const group = "g";
const KAFKA = {
  name: "small",
  javaOptions: ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"],
  properties: {
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
  },
};

/** One broker's side of the conversation, with its member ids numbered in the order they appear. */
class Conversation {
  readonly lines: string[] = [];
  readonly #port: number;
  readonly #client: RawClient;
  readonly #random = seededRandom(seed);
  readonly #ids = ["", "stranger"];
  #generation = 0;

  constructor(port: number) {
    this.#port = port;
    this.#client = this.#dial();
  }

  async prepare() {
    const topics = ["t", "u"].map((name) => ({ name, numPartitions: 2, replicationFactor: 1 }));
    await this.#client.call(wire.CreateTopics, { topics, timeoutMs: 10_000 });
    await until(async () => {
      await this.#client.call(wire.FindCoordinator, { keys: [group] });
      expect(await this.#state()).toBe("Dead");
    });
  }

  /** On a connection of its own, since it may wait. */
  async join(memberId: string, instanceId: string | null = null, version = 9) {
    const joined = await this.#dial().call(
      wire.JoinGroup,
      joining({ memberId, instanceId }),
      version,
    );
    if (!this.#ids.includes(joined.memberId)) this.#ids.push(joined.memberId);
    this.#generation = Math.max(this.#generation, joined.generation);
    return { ...joined, group, instanceId };
  }

  async call<A extends wire.Api>(api: A, body: wire.RequestInput<A>, version = api.maxVersion) {
    const reply = await this.#client.call(api, body, version);
    this.note(`${api.name} ${version} ${this.#shown(body)}`, reply);
  }

  note(what: string, reply: unknown) {
    this.lines.push(`${what} → ${this.#shown(reply)}`);
  }

  async probe(state: string) {
    await until(async () => expect(await this.#state()).toBe(state));
    this.lines.push(state);
    await this.call(wire.DescribeGroups, { groups: [group, "none"] });
    await this.call(wire.ListGroups, {});
    for (let n = 0; n < CALLS_IN_A_STATE; n++) await this.#generatedCall(state);
  }

  #generatedCall(state: string) {
    const { between } = this.#random;
    const oneOf = <Item>(...items: Item[]) => items[between(0, items.length - 1)];
    const call = <A extends wire.Api>(api: A, body: wire.RequestInput<A>) =>
      this.call(api, body, between(api.minVersion, api.maxVersion));
    const member = {
      group,
      memberId: oneOf(...this.#ids),
      instanceId: oneOf(null, null, "static", "other"),
      generation: this.#generation + oneOf(0, 0, 0, -1, 1),
    };
    const by = oneOf<object>(member, member, {});
    const [name, partition] = [oneOf("t", "t", "u", "missing"), oneOf(0, 1, 2)];
    const topics = [{ name, partitions: [partition] }];
    const metadata = oneOf(null, "", "m", "x".repeat(4097));
    const offset = { partition, offset: between(-2, 9), leaderEpoch: between(-1, 2), metadata };
    const odd = oneOf<object>(
      { sessionTimeoutMs: 1 },
      { protocols: [] },
      { memberId: "stranger" },
      { group: "" },
    );
    const inUse = state !== "Empty" && state !== "Dead";
    return oneOf(
      () => call(wire.Heartbeat, member),
      // In that state a good one would wait, or assign.
      () =>
        call(
          wire.SyncGroup,
          state === "CompletingRebalance" ? { ...member, generation: 99 } : member,
        ),
      () => call(wire.JoinGroup, joining(odd)),
      () =>
        call(wire.LeaveGroup, {
          group,
          memberId: "stranger",
          members: [{ ...member, memberId: "stranger" }],
        }),
      // The first commit would create the group.
      () =>
        call(wire.OffsetCommit, {
          group,
          ...(state === "Dead" ? { ...member, generation: 1 } : by),
          topics: [{ name, partitions: [offset] }],
        }),
      () => call(wire.OffsetFetch, { group, topics, groups: [{ group, topics }] }),
      () => call(wire.OffsetDelete, { group, topics }),
      () => call(wire.DeleteGroups, { groups: [inUse ? group : "none"] }),
    )();
  }

  async #state() {
    return (await this.#client.call(wire.DescribeGroups, { groups: [group] })).groups[0].state;
  }

  #dial() {
    const client = new RawClient(connect({ host: "127.0.0.1", port: this.#port, noDelay: true }));
    onTestFinished(() => void client.socket.destroy());
    return client;
  }

  /** Members come in no promised order, and one whose id is not yet known has no number. */
  #shown(value: unknown): string {
    return JSON.stringify(value, (key, inner) => {
      if (key === "members") return inner.map((one) => this.#shown(one)).sort();
      if (inner?.type === "Buffer") return Buffer.from(inner.data).toString("hex");
      if (typeof inner !== "string") return inner;
      return /-[\da-f]{12}$/.test(inner) ? `#${this.#ids.indexOf(inner)}` : inner.slice(0, 30);
    });
  }
}

function joining(more: object) {
  const protocols = [{ name: "range", metadata: reading("t") }];
  const timeouts = { sessionTimeoutMs: 60_000, rebalanceTimeoutMs: 60_000 };
  return { group, ...timeouts, protocolType: "consumer", protocols, ...more };
}

async function converse(port: number) {
  const talk = new Conversation(port);
  const assign = (...members: Awaited<ReturnType<Conversation["join"]>>[]) => {
    const assignments = members.map(({ memberId }, at) => ({
      memberId,
      assignment: given("t", at),
    }));
    return talk.call(wire.SyncGroup, { ...members[0], assignments });
  };
  await talk.prepare();
  await talk.probe("Dead");

  const first = await talk.join("", "static");
  talk.note("The first joins", first);
  await talk.probe("CompletingRebalance");
  await assign(first);
  await talk.probe("Stable");

  const reserved = await talk.join("");
  talk.note("The second is given its id", reserved);
  const waiting = talk.join(reserved.memberId);
  await talk.probe("PreparingRebalance");
  const both = await Promise.all([talk.join(first.memberId, "static"), waiting]);
  talk.note("Both have joined", both);
  await talk.probe("CompletingRebalance");
  await assign(...both);
  await talk.probe("Stable");

  talk.note("The second joins again", await talk.join(reserved.memberId));
  for (const version of [5, 9])
    talk.note("The first starts again", await talk.join("", "static", version));
  await talk.probe("Stable");

  await talk.call(wire.LeaveGroup, { group, members: [{ instanceId: "static" }] });
  await talk.probe("PreparingRebalance");
  await talk.call(wire.LeaveGroup, { group, memberId: reserved.memberId }, 1);
  await talk.probe("Empty");
  await talk.call(wire.DeleteGroups, { groups: [group] });
  await talk.probe("Dead");
  return talk.lines;
}

// The first run downloads the jars.
test(`a group answers as Kafka's does (SEED=${seed})`, { timeout: 600_000 }, async () => {
  await using kafka = await startKafka(scratchDirectory(), KAFKA);
  await using varve = await ServerProcess.start({ flags: ["--first-rebalance-delay=0s"] });
  expect(await converse(varve.port)).toEqual(await converse(kafka.port));
});
