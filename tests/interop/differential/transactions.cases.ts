// Two transactional producers, with zombies, strangers and calls out of order among their calls.

import { isDeepStrictEqual } from "node:util";
import * as wire from "@varve/protocol";
import { type AbortedTransaction, encodeBatch } from "@varve/protocol/records";
import { expect } from "vitest";
import { reading } from "../../../packages/broker/test/groups-support.ts";
import type { Conversation, Family } from "./conversation.ts";

const CALLS = 1000;
/** With older timestamps, Kafka would begin a new segment at each marker, and end each fetch there. */
const STARTED = Date.now();
/** Kafka gives these while it loads, or writes a transaction's markers. */
const PASSING = /"errorCode":(14|15|16|19|51)\b/;

interface Producer {
  readonly transactionalId: string;
  readonly producerId: number;
  readonly producerEpoch: number;
}

class Transacting {
  readonly #talk: Conversation;
  /** Of the topic, and of the group. */
  readonly #name: string;
  /** By transactional id, the newest first. */
  readonly #producers = new Map<string, Producer[]>();
  /** By transactional id: what its open transaction has. */
  readonly #open = new Map<string, Set<string>>();
  readonly #sequences = new Map<string, number>();

  constructor(talk: Conversation) {
    this.#talk = talk;
    this.#name = talk.named("t");
  }

  async run() {
    const name = this.#name;
    await this.#talk.createTopic("t", { partitions: 2 });
    for (const keyType of [0, 1])
      await this.#call(wire.FindCoordinator, { keyType, keys: [name] }, 4);
    const partitions = [0, 1].map((partition) => ({ partition, offset: 0 }));
    await this.#call(wire.OffsetCommit, { group: name, topics: [{ name, partitions }] });
    for (const id of ["a", "b"]) await this.#init(this.#talk.named(id), {});
    for (let n = 0; n < CALLS; n++) await this.#step(n);
    await this.#members();
    await this.#differences();
  }

  /** Offsets for a group that does not exist, that waits for its assignments, and that is stable. */
  async #members() {
    const group = this.#talk.named("members");
    const [as] = this.#producers.get(this.#talk.named("a"))!;
    await this.#call(wire.AddOffsetsToTxn, { ...as, group });
    const topics = [{ name: this.#name, partitions: [{ partition: 0, offset: 1 }] }];
    const commitAs = async (memberId: string, generation: number) => {
      const member = { memberId, generation, instanceId: "static" };
      const others = [
        { generation: generation + 1 },
        { memberId: "stranger" },
        { memberId: "stranger", instanceId: null },
        { memberId: "", generation: -1, instanceId: null },
      ];
      for (const other of [{}, ...others])
        await this.#call(wire.TxnOffsetCommit, { ...as, group, ...member, ...other, topics }, 3);
    };
    await commitAs("early", 1);
    const protocols = [{ name: "range", metadata: reading(this.#name) }];
    const terms = {
      sessionTimeoutMs: 60_000,
      rebalanceTimeoutMs: 60_000,
      protocolType: "consumer",
      protocols,
    };
    const { memberId, generation } = await this.#talk.ask(wire.JoinGroup, {
      group,
      memberId: "",
      instanceId: "static",
      ...terms,
    });
    await commitAs(memberId, generation);
    await this.#talk.ask(
      wire.SyncGroup,
      { group, memberId, generation, instanceId: "static", assignments: [] },
      3,
    );
    await commitAs(memberId, generation);
  }

  async #differences() {
    const talk = this.#talk;
    const transactionalId = talk.named("c");
    const init = (more = {}) =>
      this.#settled(
        wire.InitProducerId,
        { transactionalId, transactionTimeoutMs: 60_000, ...more },
        4,
      );
    const [zombie, successor] = [await init(), await init()];
    const as = { transactionalId, ...successor };
    await this.#settled(
      wire.AddPartitionsToTxn,
      { ...as, topics: [{ name: this.#name, partitions: [0] }] },
      3,
    );
    await init(zombie);
    const { errorCode } = await this.#settled(wire.EndTxn, { ...as, commit: true }, 3);
    talk.differs("names a fenced epoch leaves the open transaction alone", errorCode, {
      Varve: 0,
      Kafka: wire.ErrorCode.PRODUCER_FENCED,
    });
  }

  #step(n: number) {
    const name = this.#talk.oneOf(...this.#producers.keys());
    const [present, former = present] = this.#producers.get(name)!;
    const odd = [
      former,
      former,
      { ...present, producerEpoch: present.producerEpoch + 1 },
      { ...present, producerId: 2 ** 40 },
    ];
    const as = this.#talk.between(0, 5) > 0 ? present : this.#talk.oneOf(...odd);
    const named =
      this.#talk.between(0, 25) > 0
        ? as
        : { ...as, transactionalId: this.#talk.oneOf("", "unknown") };
    const add = () => this.#add(named);
    // A batch that Kafka has refused can make it refuse a later one of that epoch too.
    const produce = () => this.#produce(as.producerEpoch > present.producerEpoch ? former : as, n);
    const fetch = () => this.#fetch();
    return this.#talk.oneOf<() => Promise<unknown>>(
      add,
      add,
      add,
      produce,
      produce,
      produce,
      produce,
      fetch,
      fetch,
      () => this.#end(named),
      () => this.#end(named),
      () => this.#addOffsets(named),
      () => this.#commitOffset(as, n),
      () => this.#fetchOffsets(),
      () => this.#listOffsets(),
      () => this.#initOddly(present, former),
    )();
  }

  async #init(transactionalId: string, more: object, version?: number) {
    const request = { transactionalId, transactionTimeoutMs: 900_000, ...more };
    const { errorCode, producerId, producerEpoch } = await this.#call(
      wire.InitProducerId,
      request,
      version,
    );
    const known = this.#producers.get(transactionalId) ?? [];
    if (errorCode !== 0 || known[0]?.producerEpoch === producerEpoch) return;
    this.#producers.set(transactionalId, [
      { transactionalId, producerId, producerEpoch },
      ...known,
    ]);
    this.#open.delete(transactionalId);
  }

  #initOddly(present: Producer, former: Producer) {
    const name = present.transactionalId;
    const bad = [
      { transactionTimeoutMs: 0 },
      { transactionTimeoutMs: 900_001 },
      { transactionalId: "" },
      { producerId: 2 ** 40 },
      { ...present, producerId: 2 ** 40 },
    ];
    // Naming an epoch while a transaction is open is a documented difference.
    const bumps = this.#open.has(name) ? [] : [present, present, former, former];
    return this.#init(
      name,
      this.#talk.oneOf<object>({}, {}, this.#talk.oneOf<object>(...bad), ...bumps),
      this.#talk.oneOf(3, 4),
    );
  }

  async #add(as: Producer) {
    const partitions = this.#talk.oneOf([0], [1], [0, 1], [0, 1], [0, 1], [0, 2]);
    const topics = [
      { name: this.#name, partitions },
      ...(this.#talk.between(0, 15) ? [] : [{ name: this.#talk.named("absent"), partitions: [0] }]),
    ];
    const reply = await this.#call(wire.AddPartitionsToTxn, { ...as, topics });
    if (reply.topics[0].partitions[0].errorCode === 0) this.#note(as, "partitions");
  }

  async #addOffsets(as: Producer) {
    const { errorCode } = await this.#call(wire.AddOffsetsToTxn, { ...as, group: this.#name });
    if (errorCode === 0) this.#note(as, "group");
  }

  async #produce(as: Producer, n: number) {
    const { transactionalId, producerId: id, producerEpoch: epoch } = as;
    const partition = this.#talk.oneOf(0, 1);
    const lane = `${id}/${epoch}/${partition}`;
    const next = this.#sequences.get(lane) ?? 0;
    const baseSequence = next + (this.#has(as, lane) ? this.#talk.oneOf(0, 0, -2, 2) : 0);
    const records = encodeBatch([{ value: "x" }, { value: "y" }], {
      timestamp: STARTED + n,
      producer: { id, epoch, baseSequence, transactional: true },
    });
    const topics = [{ name: this.#name, partitions: [{ partition, records }] }];
    const reply = await this.#call(wire.Produce, {
      transactionalId,
      acks: -1,
      timeoutMs: 10_000,
      topics,
    });
    if (reply.topics[0].partitions[0].errorCode !== 0 || baseSequence !== next) return;
    this.#sequences.set(lane, next + 2);
    this.#note(as, lane);
  }

  /** Each producer has a partition of its own, since the order of two offsets is a documented difference. */
  #commitOffset(as: Producer, offset: number) {
    const own = as.transactionalId.endsWith("a") ? 0 : 1;
    const by = this.#talk.oneOf<object>({}, {}, {}, { memberId: "stranger", generation: 1 });
    const partitions = [own, ...this.#talk.oneOf<number[]>([], [], [2])].map((partition) => ({
      partition,
      offset,
      leaderEpoch: 1,
      metadata: this.#talk.oneOf(null, "m", "m", "x".repeat(4097)),
    }));
    return this.#call(wire.TxnOffsetCommit, {
      ...as,
      ...by,
      group: this.#name,
      topics: [{ name: this.#name, partitions }],
    });
  }

  async #end(as: Producer) {
    const request = { ...as, commit: this.#talk.oneOf(true, false) };
    if ((await this.#call(wire.EndTxn, request)).errorCode !== 0) return;
    // Kafka answers before it writes the markers, and a repeat only after.
    await this.#call(wire.EndTxn, request);
    this.#open.delete(as.transactionalId);
  }

  #fetchOffsets() {
    const topics = this.#talk.oneOf([{ name: this.#name, partitions: [0, 1] }], null);
    const group = this.#name;
    const request = {
      group,
      topics,
      groups: [{ group, topics }],
      requireStable: this.#talk.oneOf(true, true, false),
    };
    return this.#call(wire.OffsetFetch, request, this.#talk.oneOf(7, 8));
  }

  #listOffsets() {
    const partitions = [
      { partition: this.#talk.oneOf(0, 1), timestamp: this.#talk.oneOf(-1, -1, -2, 0) },
    ];
    return this.#call(
      wire.ListOffsets,
      { isolationLevel: this.#talk.oneOf(0, 1), topics: [{ name: this.#name, partitions }] },
      3,
    );
  }

  async #fetch() {
    const partition = this.#talk.oneOf(0, 1);
    const latest = await this.#talk.ask(wire.ListOffsets, {
      topics: [{ name: this.#name, partitions: [{ partition, timestamp: -1 }] }],
    });
    const fetchOffset = Math.max(
      0,
      latest.topics[0].partitions[0].offset - this.#talk.between(0, 15),
    );
    const topics = [
      { name: this.#name, partitions: [{ partition, fetchOffset, maxBytes: 2 ** 20 }] },
    ];
    const request = {
      maxWaitMs: 0,
      minBytes: 0,
      maxBytes: 2 ** 20,
      isolationLevel: this.#talk.oneOf(0, 1, 1),
      topics,
    };
    await this.#call(wire.Fetch, request, this.#talk.between(4, 12));
  }

  #note({ transactionalId }: Producer, what: string) {
    this.#open.set(
      transactionalId,
      (this.#open.get(transactionalId) ?? new Set<string>()).add(what),
    );
  }

  #has(as: Producer, what: string) {
    return (
      as === this.#producers.get(as.transactionalId)![0] &&
      this.#open.get(as.transactionalId)?.has(what)
    );
  }

  async #call<A extends wire.Api>(
    api: A,
    request: wire.RequestInput<A>,
    version = this.#talk.someVersion(api),
  ) {
    const answer = await this.#settled(api, request, version);
    this.#talk.note(api.name, answer, request, version);
    return answer;
  }

  #settled<A extends wire.Api>(api: A, request: wire.RequestInput<A>, version: number) {
    return this.#talk.until(async () => {
      const answer = await this.#talk.ask(api, request, version);
      expect(JSON.stringify(answer)).not.toMatch(PASSING);
      return answer;
    });
  }
}

export default {
  converse: (talk) => new Transacting(talk).run(),
  excuses: [
    {
      documented: "lists only the aborted transactions that begin before the end of its batches",
      covers: ({ field, varve, kafka, within }) =>
        field.endsWith("abortedTransactions") &&
        isDeepStrictEqual(
          varve,
          (kafka as AbortedTransaction[]).filter(
            ({ firstOffset }) => firstOffset < Number(within.kafka.lastStableOffset),
          ),
        ),
    },
    {
      documented: "A member's commit to a group that does not exist gets `UNKNOWN_MEMBER_ID`",
      covers: ({ varve, kafka }, { call }) =>
        call === "TxnOffsetCommit" &&
        varve === wire.ErrorCode.UNKNOWN_MEMBER_ID &&
        kafka === wire.ErrorCode.ILLEGAL_GENERATION,
    },
  ],
} satisfies Family;
