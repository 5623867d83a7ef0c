import { copyOf } from "../bytes.ts";
import type { PartitionId } from "./types.ts";

const KIND = { version: 0, summary: 1, block: 2, time: 3 } as const;
const ID_BYTES = 8;
const NUMBER_BYTES = 8;

/** The queue's keys: prefix, kind, topic, partition and perhaps a number, all big-endian. */
export class QueueKeys {
  readonly #prefix: Buffer;

  constructor(prefix: Uint8Array) {
    this.#prefix = copyOf(prefix);
  }

  version(): Buffer {
    return this.#key(KIND.version, 0);
  }

  /** What every summary's key begins with. */
  summaries(): Buffer {
    return this.#key(KIND.summary, 0);
  }

  summary(id: PartitionId): Buffer {
    return this.#keyOf(KIND.summary, id, ID_BYTES);
  }

  /** A block is filed under the offset at which it ends, so one seek finds any offset. */
  block(id: PartitionId, endOffset: number): Buffer {
    return this.#numbered(KIND.block, id, endOffset);
  }

  span(id: PartitionId, level: number, span: number): Buffer {
    return this.#numbered(KIND.time + level, id, span);
  }

  idIn(key: Buffer): PartitionId {
    const at = this.#prefix.length + 1;
    return { topicId: key.readUInt32BE(at), partition: key.readUInt32BE(at + 4) };
  }

  numberIn(key: Buffer): number {
    return key.readUInt32BE(key.length - 8) * 2 ** 32 + key.readUInt32BE(key.length - 4);
  }

  #numbered(kind: number, id: PartitionId, number: number): Buffer {
    const key = this.#keyOf(kind, id, ID_BYTES + NUMBER_BYTES);
    key.writeUInt32BE(Math.floor(number / 2 ** 32), key.length - 8);
    key.writeUInt32BE(number % 2 ** 32, key.length - 4);
    return key;
  }

  #keyOf(kind: number, { topicId, partition }: PartitionId, restBytes: number): Buffer {
    const key = this.#key(kind, restBytes);
    key.writeUInt32BE(topicId, this.#prefix.length + 1);
    key.writeUInt32BE(partition, this.#prefix.length + 5);
    return key;
  }

  #key(kind: number, restBytes: number): Buffer {
    const key = Buffer.allocUnsafe(this.#prefix.length + 1 + restBytes);
    key.set(this.#prefix);
    key[this.#prefix.length] = kind;
    return key;
  }
}
