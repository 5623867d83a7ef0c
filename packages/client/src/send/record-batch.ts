import {
  BatchBuilder,
  type Compression,
  RecordCursor,
  type RecordInput,
  compressBatch,
} from "@varve/protocol/records";
import type { Pending } from "./backlog.ts";
import { Batch, DECODED_MESSAGES_MAX } from "./batch.ts";
import { type Outgoing, asRecord } from "./record.ts";
import { giveMemory, takeMemory } from "./spare-memory.ts";

/** Goes in a Produce request, where its sequence number keeps a retry from being stored twice. */
export class RecordBatch extends Batch {
  /** What goes on the wire, once it is sealed and, if need be, compressed. */
  bytes: Buffer | undefined;
  isStamped = false;
  readonly #builder: BatchBuilder;
  #memory: Buffer | undefined;
  #plain: Buffer | undefined;

  constructor(tick: number, expectedBytes = 0) {
    super(tick);
    this.#builder = new BatchBuilder({
      initialBytes: expectedBytes,
      allocate: (bytes) => (this.#memory = takeMemory(bytes)),
    });
  }

  get sizeBytes(): number {
    return this.#plain?.length ?? this.#builder.sizeBytes;
  }

  get isSealed(): boolean {
    return this.#plain !== undefined;
  }

  add(message: Outgoing, send: Pending, maxBytes: number): boolean {
    if (message.dedupe !== undefined) return false;
    if (message.scheduled && this.sends.length >= DECODED_MESSAGES_MAX) return false;
    return this.#append(asRecord(message), send, maxBytes);
  }

  /** Uncompressed. The batch takes no more after this. */
  seal(): Buffer {
    return (this.#plain ??= this.#builder.finish());
  }

  /** If that fails, or gains nothing, the batch goes as it is. */
  async compress(compression: Compression): Promise<void> {
    const plain = this.seal();
    let compressed = plain;
    try {
      compressed = await compressBatch(plain, compression);
    } finally {
      this.bytes = compressed.length < plain.length ? compressed : plain;
    }
  }

  /** It is stored, and will never be sent again, so another batch may have its memory. */
  recycle(): void {
    if (this.#memory) giveMemory(this.#memory);
    this.#memory = this.#plain = this.bytes = undefined;
  }

  regroup(maxBytes: number, without?: ReadonlyMap<number, unknown>): Batch[] {
    const cursor = new RecordCursor(this.seal());
    const parts: RecordBatch[] = [];
    for (const [index, send] of this.sends.entries()) {
      cursor.next();
      if (without?.has(index)) continue;
      const record = cursor.record();
      const last = parts.at(-1);
      if (last && last.#append(record, send, maxBytes)) continue;
      const part = new RecordBatch(this.tick);
      part.#append(record, send, maxBytes);
      parts.push(part);
    }
    return parts;
  }

  #append(record: RecordInput, send: Pending, maxBytes: number): boolean {
    if (this.#plain !== undefined || !this.#builder.append(record, maxBytes)) return false;
    this.sends.push(send);
    return true;
  }
}
