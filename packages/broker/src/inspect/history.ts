import type { Clock } from "@varve/store";
import type { EngineStats } from "../engine/stats.ts";
import { quantileMs, type TrafficMeter } from "./traffic.ts";
import type { HistoryPoint, Traffic } from "./types.ts";

export const POINTS_KEPT = 720;
/** Over less time than this, a rate is mostly chance. */
const RATE_SPAN_MS_MIN = 1000;
const TREND_SPAN_MS = { least: 60_000, most: 10 * 60_000 };

interface Reading {
  /** Monotonic. */
  readonly at: number;
  readonly traffic: Traffic;
}

/** The broker's recent past, in a fixed number of points. */
export class History {
  readonly points: HistoryPoint[] = [];
  readonly #clock: Clock;
  readonly #meter: TrafficMeter;
  readonly #room: { readonly at: number; readonly bytes: number }[] = [];
  #last: Reading;
  #beforeLast: Reading;
  #topics = { counts: new Map<number, number>() as ReadonlyMap<number, number>, seconds: 1 };

  constructor(clock: Clock, meter: TrafficMeter) {
    this.#clock = clock;
    this.#meter = meter;
    this.#last = this.#beforeLast = this.#read();
  }

  record(engine: EngineStats, lag: number): void {
    const reading = this.#read();
    const { at } = reading;
    if (this.points.push(this.#between(this.#last, reading, engine, lag)) > POINTS_KEPT)
      this.points.shift();
    this.#topics = { counts: this.#meter.takeByTopic(), seconds: secondsFrom(this.#last, reading) };
    [this.#beforeLast, this.#last] = [this.#last, reading];

    const bytes = roomIn(engine);
    if (bytes !== undefined) this.#room.push({ at, bytes });
    while (this.#room.length > POINTS_KEPT || at - (this.#room[0]?.at ?? at) > TREND_SPAN_MS.most)
      this.#room.shift();
  }

  now(engine: EngineStats, lag: number): HistoryPoint {
    const reading = this.#read();
    const from = reading.at - this.#last.at < RATE_SPAN_MS_MIN ? this.#beforeLast : this.#last;
    return this.#between(from, reading, engine, lag);
  }

  messagesPerSecond(topicId: number): number {
    return (this.#topics.counts.get(topicId) ?? 0) / this.#topics.seconds;
  }

  /** By a least-squares line, since retention frees room in steps. */
  fullInMs(): number | undefined {
    const [first, last] = [this.#room[0], this.#room.at(-1)];
    if (!first || !last || last.at - first.at < TREND_SPAN_MS.least) return undefined;
    const middle = this.#room.reduce((sum, { at }) => sum + at, 0) / this.#room.length;
    let [covariance, variance] = [0, 0];
    for (const { at, bytes } of this.#room) {
      covariance += (at - middle) * (bytes - first.bytes);
      variance += (at - middle) ** 2;
    }
    return covariance < 0 ? Math.round((last.bytes * variance) / -covariance) : undefined;
  }

  #read(): Reading {
    return { at: this.#clock.monotonic(), traffic: this.#meter.read() };
  }

  #between(from: Reading, to: Reading, engine: EngineStats, lag: number): HistoryPoint {
    const rate = (name: Exclude<keyof Traffic, "sendLatency">): number =>
      (to.traffic[name] - from.traffic[name]) / secondsFrom(from, to);
    const syncs =
      engine.kind === "file" && engine.log.syncs.count > 0 ? engine.log.syncs : undefined;
    const { usedBytes, freeBytes } = spaceOf(engine);
    return {
      time: this.#clock.now(),
      messagesInPerSecond: rate("messagesIn"),
      bytesInPerSecond: rate("bytesIn"),
      messagesOutPerSecond: rate("messagesOut"),
      bytesOutPerSecond: rate("bytesOut"),
      sendP50Ms: quantileMs(from.traffic.sendLatency, to.traffic.sendLatency, 0.5),
      sendP99Ms: quantileMs(from.traffic.sendLatency, to.traffic.sendLatency, 0.99),
      syncP50Ms: syncs?.latencyMs.p50,
      syncP99Ms: syncs?.latencyMs.p99,
      lag,
      usedBytes,
      freeBytes,
    };
  }
}

export interface Space {
  readonly usedBytes: number;
  readonly freeBytes: number | undefined;
  readonly totalBytes: number | undefined;
}

export function spaceOf(engine: EngineStats): Space {
  if (engine.kind === "memory") {
    const { usedBytes, limitBytes } = engine;
    return { usedBytes, freeBytes: Math.max(0, limitBytes - usedBytes), totalBytes: limitBytes };
  }
  const usedBytes = engine.log.segments.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
  return { usedBytes, freeBytes: engine.disk?.freeBytes, totalBytes: engine.disk?.totalBytes };
}

/** With what is pre-allocated and unwritten, or each new segment would look like a flood. */
function roomIn(engine: EngineStats): number | undefined {
  const { freeBytes } = spaceOf(engine);
  if (engine.kind === "memory" || freeBytes === undefined) return freeBytes;
  const { segments, pointers } = engine.log;
  return freeBytes + Math.max(0, (segments.at(-1)?.end ?? 0) - pointers.written);
}

function secondsFrom(from: Reading, to: Reading): number {
  return Math.max(to.at - from.at, 1) / 1000;
}
