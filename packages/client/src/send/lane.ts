import type { Address } from "../arguments.ts";
import type { Pending } from "./backlog.ts";
import { Batch } from "./batch.ts";
import type { Outgoing } from "./record.ts";

/**
 * One partition's batches, oldest first. Only one is on the wire at a time: were there two, the
 * broker could refuse the first and store the second, and the retry would land out of order.
 * Messages gather while it is away, which is all the batching there is.
 */
export class Lane {
  readonly topic: string;
  readonly partition: number;
  leader: Address | undefined;
  /** Halved when the broker refuses a batch for its size. */
  batchBytes: number;
  /** `stalled` waits for a fresh route, `connecting` for a connection, `sending` for a reply. */
  state: "idle" | "stalled" | "connecting" | "sending" = "idle";
  /** While sending, the first is the one on the wire. */
  batches: Batch[] = [];
  /** Of the last batch sent. The next is likely to be as large, so it is allocated so at once. */
  lastSizeBytes = 0;

  constructor(topic: string, partition: number, batchBytes: number) {
    this.topic = topic;
    this.partition = partition;
    this.batchBytes = batchBytes;
  }

  add(record: Outgoing, send: Pending, tick: number): void {
    const last = this.batches.at(-1);
    if (last?.tick === tick && last.add(record, send, this.batchBytes)) return;
    const batch = new Batch(tick, this.lastSizeBytes);
    batch.add(record, send, this.batchBytes);
    this.batches.push(batch);
  }
}
