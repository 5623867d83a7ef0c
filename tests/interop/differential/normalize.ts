import { createHash } from "node:crypto";
import { NIL_UUID } from "@varve/protocol";
import { readBatchHeader, splitBatches } from "@varve/protocol/records";

/** Words for people, and Varve's tagged fields. */
const IGNORED = new Set(["errorMessage", "message", "brokerCode", "retriable"]);
/** The protocol promises no order for lists of things that have these. */
const SORTED_BY = [
  "name",
  "group",
  "key",
  "partition",
  "memberId",
  "topicId",
  "resourceType",
  "firstOffset",
];
const UUID_AT_END = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** Takes out what two brokers cannot agree on: the ids they make up are numbered as they appear. */
export class Normalizer {
  readonly #port: number;
  readonly #aliases = new Map<unknown, string>();

  constructor(port: number) {
    this.#port = port;
  }

  apply(value: unknown, key = ""): unknown {
    if (value instanceof Uint8Array)
      return key === "records" ? this.#batches(value) : digest(value);
    if (Array.isArray(value)) {
      // Twice, since ids are numbered in the first order, and have a say in the second.
      const items = sorted(value, ["name"]).map((item) => this.apply(item));
      return sorted(items, SORTED_BY);
    }
    if (typeof value === "object" && value !== null) {
      const fields = Object.entries(value).filter(([name]) => !IGNORED.has(name));
      return Object.fromEntries(fields.map(([name, inner]) => [name, this.apply(inner, name)]));
    }
    if (key === "abortedTransactions") return value ?? [];
    if (key === "port" && value === this.#port) return "its port";
    if (key === "clusterId" && value) return "its id";
    if (key === "producerId" && Number(value) >= 0) return this.#alias("producer", value);
    if (typeof value !== "string") return value;
    if (UUID_AT_END.test(value) && value !== NIL_UUID) return this.#alias("id", value);
    return value.length > 80 ? `${value.slice(0, 20)}… ${digest(Buffer.from(value))}` : value;
  }

  #alias(kind: string, id: unknown) {
    if (!this.#aliases.has(id)) this.#aliases.set(id, `${kind} ${this.#aliases.size}`);
    return this.#aliases.get(id);
  }

  /** Kafka may end a fetch with part of a batch, which clients skip. */
  #batches(bytes: Uint8Array) {
    try {
      return splitBatches(bytes).map((batch) => {
        const header = readBatchHeader(batch);
        const { baseOffset, offsetCount, producerId, producerEpoch, baseSequence } = header;
        const producer = [this.apply(producerId, "producerId"), producerEpoch, baseSequence];
        // A marker has the broker's own time, and its type in byte 69. Bytes 43 to 50 are the producer's id.
        const content = header.control
          ? `marker ${batch[69]}`
          : digest(Buffer.concat([batch.subarray(21, 43), batch.subarray(51)]));
        return `${baseOffset}+${offsetCount} by ${producer.join("/")}: ${content}`;
      });
    } catch {
      return digest(bytes);
    }
  }
}

function digest(bytes: Uint8Array) {
  if (bytes.length <= 24) return `0x${Buffer.from(bytes).toString("hex")}`;
  return `${bytes.length} bytes, ${createHash("sha256").update(bytes).digest("hex").slice(0, 8)}`;
}

function sorted(items: unknown[], keys: readonly string[]) {
  const rank = (item: unknown) => JSON.stringify(keys.map((key) => Object(item)[key]));
  return items.toSorted((a, b) => rank(a).localeCompare(rank(b)));
}
