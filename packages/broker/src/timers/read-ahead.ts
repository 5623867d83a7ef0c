import { type DecodedRecord, RecordCursor } from "@varve/protocol/records";
import type { Context } from "../context.ts";
import { BrokerError, type BrokerErrorCode } from "../errors.ts";
import { endOfBatch } from "../messages/batches.ts";
import { separate, type Separated } from "../messages/instructions.ts";
import { DELAYED } from "../parking/topics.ts";
import { after } from "../state.ts";
import { Turns } from "../waiting.ts";
import { keyFrom, slotKey, timerIn, type TimerRecord } from "./records.ts";
import { nowOn, type Scale } from "./schedule.ts";

/** A window is read once the last one ends within the first of these, and reaches to the second. */
const AHEAD_MS = { least: 1100, most: 2500 };
/** One is read while the one before fires, so a scale holds twice this. */
const WINDOW_BYTES = 24 * 1024 * 1024;
const BYTES_PER_TIMER = 512;
/** Reading through a gap of this much costs about as much as another read. */
const GAP_BYTES = 64 * 1024;
const READ_BYTES = 512 * 1024;
const READERS = 4;
const OF_ONE_MESSAGE = new Set<BrokerErrorCode>([
  "BROKER_DAMAGED",
  "BROKER_INVALID_ARGUMENT",
  "BROKER_INVALID_SCHEDULE",
]);

/** A timer's message, as it is to be delivered. */
export interface Unparked
  extends Pick<DecodedRecord, "key" | "value">, Separated<DecodedRecord["headers"][number]> {}

/** It keeps nothing of the batch that `parked` is a view of. */
export function unpark(parked: DecodedRecord): Unparked {
  const { instructions, headers } = separate(parked.headers);
  return {
    key: copyOf(parked.key),
    value: copyOf(parked.value),
    headers: headers.map(({ key, value }) => ({ key, value: copyOf(value) })),
    instructions,
  };
}

/**
 * Reads the messages of one scale's timers before they are due. Timers fall due in another order
 * than they lie on disk, so many are read at once, in the order of the disk.
 */
export class ReadAhead {
  readonly #context: Context;
  readonly #scale: Scale;
  readonly #turns = new Turns();
  /** By offset, in the order of firing. */
  readonly #held = new Map<number, { readonly timer: TimerRecord; readonly message: Unparked }>();
  #bytes = 0;
  /** The runs that were there before this key have been read. */
  #frontier: Buffer;
  #reading: Promise<void> | undefined;

  constructor(context: Context, scale: Scale) {
    this.#context = context;
    this.#scale = scale;
    this.#frontier = keyFrom(scale, 0);
  }

  /** Starts on the next window, if it is time. Every run before `from` is over. */
  extend(from: Buffer): void {
    if (this.#reading) return;
    // What is still held of those was cancelled or replaced.
    for (const { timer } of this.#held.values()) {
      if (slotKey(timer).compare(from) >= 0) break;
      this.#release(timer.offset);
    }
    const now = Math.floor(nowOn(this.#context.time, this.#scale));
    const soon = keyFrom(this.#scale, now + AHEAD_MS.least);
    if (this.#bytes > WINDOW_BYTES || this.#frontier.compare(soon) >= 0) return;
    const start = from.compare(this.#frontier) > 0 ? from : this.#frontier;
    // Whoever takes the messages meets any failure again.
    this.#reading = this.#readWindow(start, keyFrom(this.#scale, now + AHEAD_MS.most))
      .catch(() => {})
      .then(() => (this.#reading = undefined));
  }

  /** By offset: each one's message, or why it cannot be read. One that is gone is left out. */
  async take(timers: readonly TimerRecord[]): Promise<Map<number, Unparked | BrokerError>> {
    const last = timers.at(-1);
    if (last && slotKey(last).compare(this.#frontier) >= 0) await this.#reading;
    const found = await this.#read(timers.filter(({ offset }) => !this.#held.has(offset)));
    for (const { offset } of timers) {
      const message = this.#release(offset);
      if (message) found.set(offset, message);
    }
    return found;
  }

  async idle(): Promise<void> {
    await this.#reading;
  }

  #release(offset: number): Unparked | undefined {
    const held = this.#held.get(offset);
    if (held && this.#held.delete(offset)) this.#bytes -= held.timer.bytes + BYTES_PER_TIMER;
    return held?.message;
  }

  async #readWindow(start: Buffer, to: Buffer): Promise<void> {
    const timers: TimerRecord[] = [];
    let [from, bytes] = [start, 0];
    while (bytes < WINDOW_BYTES && from !== to) {
      const page = await this.#context.engine.scan({ from, to, limit: 1000 });
      for (const entry of page) {
        if (bytes >= WINDOW_BYTES) break;
        const timer = timerIn(entry);
        timers.push(timer);
        bytes += timer.bytes + BYTES_PER_TIMER;
      }
      from = page.length === 0 ? to : after(slotKey(timers.at(-1) as TimerRecord));
      await this.#turns.step(1024 * page.length);
    }
    const found = await this.#read(timers);
    for (const timer of timers) {
      const message = found.get(timer.offset);
      if (!message || message instanceof Error) continue;
      this.#release(timer.offset);
      this.#held.set(timer.offset, { timer, message });
      this.#bytes += timer.bytes + BYTES_PER_TIMER;
    }
    this.#frontier = from;
  }

  async #read(timers: readonly TimerRecord[]): Promise<Map<number, Unparked | BrokerError>> {
    const found = new Map<number, Unparked | BrokerError>();
    const stretches = stretchesOf(timers);
    const reader = async (): Promise<void> => {
      for (let offsets = stretches.pop(); offsets; offsets = stretches.pop()) {
        try {
          await this.#readStretch(offsets, found);
        } catch (error) {
          // Anything else is no one timer's fault.
          if (!(error instanceof BrokerError && OF_ONE_MESSAGE.has(error.code))) throw error;
          if (offsets.length === 1) found.set(offsets[0] as number, error);
          else stretches.push(...offsets.map((offset) => [offset]));
        }
      }
    };
    await Promise.all(Array.from({ length: Math.min(READERS, stretches.length) }, reader));
    return found;
  }

  async #readStretch(
    offsets: readonly number[],
    found: Map<number, Unparked | BrokerError>,
  ): Promise<void> {
    const endOffset = (offsets.at(-1) ?? 0) + 1;
    for (let at = 0; at < offsets.length;) {
      const range = {
        offset: offsets[at] as number,
        endOffset,
        maxBytes: READ_BYTES,
        atLeastOne: true,
      };
      using lease = await this.#context.engine.read(DELAYED, range);
      for (const batch of lease.batches) {
        const end = endOfBatch(batch);
        if ((offsets[at] ?? end) >= end) continue;
        for (const cursor = new RecordCursor(batch); (offsets[at] ?? end) < end && cursor.next();) {
          while ((offsets[at] ?? end) < cursor.offset) at++;
          if (offsets[at] === cursor.offset)
            found.set(offsets[at++] as number, unpark(cursor.record()));
        }
        while ((offsets[at] ?? end) < end) at++;
      }
      if (lease.batches.length === 0) return;
      lease.release();
      await this.#turns.step(2 * lease.sizeBytes);
    }
  }
}

/** Their offsets, cut where reading on would be wasted. The first is last. */
function stretchesOf(timers: readonly TimerRecord[]): number[][] {
  const stretches: number[][] = [];
  let stretch: number[] = [];
  for (const { offset, bytes } of timers.toSorted((a, b) => a.offset - b.offset)) {
    const [first = -Infinity, last = first] = [stretch[0], stretch.at(-1)];
    const near = (offset - last) * bytes <= GAP_BYTES && (offset - first) * bytes <= READ_BYTES;
    if (!near) stretches.push((stretch = []));
    stretch.push(offset);
  }
  return stretches.reverse();
}

function copyOf(bytes: Buffer | null): Buffer | null {
  return bytes && Buffer.from(bytes);
}
