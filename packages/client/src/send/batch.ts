import type { Pending } from "./backlog.ts";
import type { Outgoing } from "./record.ts";

/** The broker decodes each scheduled or deduplicated message, so their batches are kept short. */
export const DECODED_MESSAGES_MAX = 1000;

/** Messages for one partition that travel, and succeed or fail, together. */
export abstract class Batch {
  /** When they were sent, on the producer's coarse clock. They share a deadline. */
  readonly tick: number;
  /** In the order of the messages. Emptied when they settle. */
  readonly sends: Pending[] = [];
  onWire = false;
  /** An attempt ended without saying whether it was stored. */
  inDoubt = false;

  constructor(tick: number) {
    this.tick = tick;
  }

  abstract get sizeBytes(): number;

  /** False if it has no room, or takes no more. The first message always fits. */
  abstract add(message: Outgoing, send: Pending, maxBytes: number): boolean;

  /** Its messages in order, in new batches of at most `maxBytes`, but for those at `without`. */
  abstract regroup(maxBytes: number, without?: ReadonlyMap<number, unknown>): Batch[];
}
