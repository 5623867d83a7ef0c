import { Produce } from "@varve/protocol";
import type { Connection } from "../network/connection.ts";
import type { Lane } from "./lane.ts";
import type { RecordBatch } from "./record-batch.ts";
import { type Verdict, verdictOn, verdictOnSilence } from "./verdict.ts";

const ALL_REPLICAS = -1;
/** Half of what a broker takes. A single larger batch goes alone. */
const REQUEST_BYTES_MAX = 8 * 1024 * 1024;
/** A topic's name and a partition's number, at their longest. */
const ENTRY_BYTES = 272;

/** One Produce request being filled: at most one batch from each lane. */
export class ProduceRequest {
  readonly #entries = new Map<Lane, RecordBatch>();
  readonly #topics = new Map<string, { partition: number; records: Buffer }[]>();
  #sizeBytes = 0;

  add(lane: Lane, batch: RecordBatch, records: Buffer): boolean {
    if (this.#entries.has(lane)) return false;
    const sizeBytes = this.#sizeBytes + ENTRY_BYTES + records.length;
    if (sizeBytes > REQUEST_BYTES_MAX && this.#entries.size > 0) return false;
    this.#sizeBytes = sizeBytes;
    this.#entries.set(lane, batch);
    const partitions = this.#topics.get(lane.topic) ?? [];
    partitions.push({ partition: lane.partition, records });
    this.#topics.set(lane.topic, partitions);
    return true;
  }

  /** Calls `settle` once for each batch, whatever happens. */
  async send(
    connection: Connection,
    timeoutMs: number,
    settle: (lane: Lane, batch: RecordBatch, verdict: Verdict) => void,
  ): Promise<void> {
    const topics = [...this.#topics].map(([name, partitions]) => ({ name, partitions }));
    const reply = await connection
      .call(Produce, { acks: ALL_REPLICAS, timeoutMs, topics })
      .catch(verdictOnSilence);
    if ("kind" in reply) {
      for (const [lane, batch] of this.#entries) settle(lane, batch, reply);
      return;
    }
    const answers = new Map(
      reply.topics.flatMap(({ name, partitions }) =>
        partitions.map((answer) => [`${name}/${answer.partition}`, answer] as const),
      ),
    );
    for (const [lane, batch] of this.#entries) {
      const answer = answers.get(`${lane.topic}/${lane.partition}`);
      settle(lane, batch, verdictOn(answer, lane.topic, batch.sends.length));
    }
  }
}
