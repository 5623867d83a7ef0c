import { BatchBuilder, RecordCursor, type RecordInput } from "@varve/protocol/records";
import type { Pending } from "./backlog.ts";

/** Messages for one partition that travel, and succeed or fail, together. */
export class Batch {
  /** When they were sent, on the producer's coarse clock. They share a deadline. */
  readonly tick: number;
  /** In the order of the records. Emptied when they settle. */
  readonly sends: Pending[] = [];
  readonly #builder: BatchBuilder;
  #bytes: Buffer | undefined;

  constructor(tick: number, expectedBytes = 0) {
    this.tick = tick;
    this.#builder = new BatchBuilder({ initialBytes: expectedBytes });
  }

  /** The first record always fits. */
  add(record: RecordInput, send: Pending, maxBytes: number): boolean {
    if (this.#bytes !== undefined || !this.#builder.append(record, maxBytes)) return false;
    this.sends.push(send);
    return true;
  }

  /** The batch takes no more after this. */
  seal(): Buffer {
    return (this.#bytes ??= this.#builder.finish());
  }

  /** The same messages, in order, in batches of at most `maxBytes`. */
  split(maxBytes: number): Batch[] {
    const cursor = new RecordCursor(this.seal());
    const parts: Batch[] = [];
    for (const send of this.sends.splice(0)) {
      cursor.next();
      const record = cursor.record();
      if (parts.at(-1)?.add(record, send, maxBytes)) continue;
      const part = new Batch(this.tick);
      part.add(record, send, maxBytes);
      parts.push(part);
    }
    return parts;
  }
}
