// A script leads a group through each of its states, and in each it makes generated calls that do
// not change who the members are.

import * as wire from "@varve/protocol";
import { expect } from "vitest";
import { given, reading } from "../../../packages/broker/test/groups-support.ts";
import type { Conversation, Family } from "./conversation.ts";

const CALLS_IN_A_STATE = 80;
/** The generation in commits that are made while there is no group. */
const NO_GROUP = 77;

class Group {
  readonly group: string;
  readonly #talk: Conversation;
  readonly #ids = ["", "stranger"];
  #generation = 0;

  constructor(talk: Conversation) {
    this.#talk = talk;
    this.group = talk.named("g");
  }

  /** On a connection of its own, since it may wait. */
  async join(memberId: string, instanceId: string | null = null, version = 9) {
    const request = this.joining({ memberId, instanceId });
    const joined = await this.#talk.dial().call(wire.JoinGroup, request, version);
    if (!this.#ids.includes(joined.memberId)) this.#ids.push(joined.memberId);
    this.#generation = Math.max(this.#generation, joined.generation);
    return { ...joined, group: this.group, instanceId };
  }

  assign(...members: Awaited<ReturnType<Group["join"]>>[]) {
    const assignments = members.map(({ memberId }, at) => ({
      memberId,
      assignment: given(this.#talk.named("t"), at),
    }));
    return this.#talk.call(wire.SyncGroup, { ...members[0], assignments });
  }

  async probe(state: string) {
    const talk = this.#talk;
    const groups = [this.group, talk.named("none")];
    await talk.until(async () => {
      // Kafka makes its coordinator when it is first looked for.
      await talk.ask(wire.FindCoordinator, { keys: groups });
      expect((await talk.ask(wire.DescribeGroups, { groups })).groups[0].state).toBe(state);
    });
    await talk.call(wire.DescribeGroups, { groups });
    await talk.call(wire.FindCoordinator, { key: this.group, keys: groups });
    const states = talk.oneOf([], [state], ["stable", "EMPTY"], ["none"]);
    const listed = await talk.ask(wire.ListGroups, { states }, talk.someVersion(wire.ListGroups));
    const own = listed.groups.filter(({ group }) => groups.includes(group));
    talk.note("ListGroups", own, { states });
    for (let n = 0; n < CALLS_IN_A_STATE; n++) await this.#generatedCall(state);
  }

  /**
   * Kafka answers a join before it has written the group, and describes only what is written. It
   * writes in order, and answers a commit after it has written that.
   */
  async settle() {
    const { named } = this.#talk;
    const topics = [{ name: named("t"), partitions: [{ partition: 0, offset: 0 }] }];
    const answer = await this.#talk.ask(wire.OffsetCommit, { group: named("marker"), topics });
    expect(answer.topics[0].partitions[0].errorCode).toBe(0);
  }

  #generatedCall(state: string) {
    const { group } = this;
    const talk = this.#talk;
    const { between, oneOf, named } = talk;
    const member = {
      group,
      memberId: oneOf(...this.#ids),
      instanceId: oneOf(null, null, "static", "other"),
      generation: this.#generation + oneOf(0, 0, 0, -1, 1),
    };
    // The first commit would create the group.
    const by =
      state === "Dead" ? { ...member, generation: NO_GROUP } : oneOf<object>(member, member, {});
    const [name, partition] = [named(oneOf("t", "t", "u", "missing")), oneOf(0, 1, 2)];
    const topics = [{ name, partitions: [partition] }];
    const wanted = oneOf(topics, topics, null);
    const metadata = oneOf(null, "", "m", "x".repeat(4096), "x".repeat(4097));
    const offset = { partition, offset: between(-2, 9), leaderEpoch: between(-1, 2), metadata };
    const odd = oneOf<object>(
      { sessionTimeoutMs: 1 },
      // Kafka would create the group, and then refuse the member.
      state === "Dead" ? { sessionTimeoutMs: 2 ** 30 } : { protocols: [] },
      { memberId: "stranger" },
      { group: "" },
    );
    // In that state a good one would wait, or assign.
    const syncing = state === "CompletingRebalance" ? { ...member, generation: 99 } : member;
    const protocol = oneOf("range", "range", "other", null);
    const stranger = { ...member, memberId: "stranger" };
    const inUse = state !== "Empty" && state !== "Dead";
    return oneOf<() => Promise<unknown>>(
      () => talk.call(wire.Heartbeat, member),
      () => talk.call(wire.SyncGroup, { ...syncing, protocolType: "consumer", protocol }),
      () => talk.call(wire.JoinGroup, this.joining(odd)),
      () => talk.call(wire.LeaveGroup, { ...stranger, members: [stranger] }),
      () =>
        talk.call(wire.OffsetCommit, { group, ...by, topics: [{ name, partitions: [offset] }] }),
      () =>
        talk.call(
          wire.OffsetFetch,
          { group, topics: wanted, groups: [{ group, topics: wanted }] },
          talk.someVersion(wire.OffsetFetch, wanted ? 1 : 2),
        ),
      () => talk.call(wire.OffsetDelete, { group, topics }),
      () => talk.call(wire.DeleteGroups, { groups: [inUse ? group : named("none")] }),
    )();
  }

  joining(more: object) {
    const protocols = [{ name: "range", metadata: reading(this.#talk.named("t")) }];
    const timeouts = { sessionTimeoutMs: 120_000, rebalanceTimeoutMs: 120_000 };
    return { group: this.group, ...timeouts, protocolType: "consumer", protocols, ...more };
  }
}

const { GROUP_ID_NOT_FOUND, ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID } = wire.ErrorCode;

export default {
  excuses: [
    {
      documented: "A member's commit to a group that does not exist gets `UNKNOWN_MEMBER_ID`",
      covers: ({ varve, kafka }, { call, request }) =>
        call === "OffsetCommit" &&
        varve === UNKNOWN_MEMBER_ID &&
        Object(request).generation === NO_GROUP &&
        (kafka === ILLEGAL_GENERATION || kafka === GROUP_ID_NOT_FOUND),
    },
    {
      documented: "may be refused for its other fault",
      covers: ({ field, varve }, { request }) =>
        field === "OffsetDelete.errorCode" &&
        varve === GROUP_ID_NOT_FOUND &&
        /missing|\[2\]/.test(JSON.stringify(request)),
    },
  ],

  async converse(talk) {
    for (const name of ["t", "u"]) await talk.createTopic(name, { partitions: 2 });
    const rig = new Group(talk);
    const { group } = rig;
    await rig.probe("Dead");

    const first = await rig.join("", "static");
    talk.note("The first joins", first);
    await rig.probe("CompletingRebalance");
    await rig.assign(first);
    await rig.probe("Stable");

    const reserved = await rig.join("");
    talk.note("The second is given its id", reserved);
    const waiting = rig.join(reserved.memberId);
    await rig.probe("PreparingRebalance");
    const both = await Promise.all([rig.join(first.memberId, "static"), waiting]);
    talk.note("Both have joined", both);
    await rig.probe("CompletingRebalance");
    await rig.assign(...both);
    await rig.probe("Stable");

    talk.note("The second joins again", await rig.join(reserved.memberId));
    for (const version of [5, 9])
      talk.note("The first starts again", await rig.join("", "static", version));
    await rig.probe("Stable");

    await talk.call(wire.LeaveGroup, { group, members: [{ instanceId: "static" }] }, 5);
    await rig.probe("PreparingRebalance");
    await talk.call(wire.LeaveGroup, { group, memberId: reserved.memberId }, 1);
    await rig.probe("Empty");
    await talk.call(wire.DeleteGroups, { groups: [group] });
    await rig.probe("Dead");

    await talk.call(wire.JoinGroup, rig.joining({ protocols: [] }));
    await rig.settle();
    const [{ state }] = (await talk.ask(wire.DescribeGroups, { groups: [group] })).groups;
    talk.differs("A member that is refused creates no group", state, {
      Varve: "Dead",
      Kafka: "Empty",
    });
  },
} satisfies Family;
