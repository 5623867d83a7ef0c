import { GIB, MIB } from "../../harness/units.ts";
import type { Shape } from "../../load/generator.ts";

export interface Workload extends Shape {
  readonly partitions: number;
  readonly bytes: number;
  readonly warmUpRequests: number;
  readonly warmUpBytes: number;
  readonly toolMessages: number;
}

/** Requests just under the 1 MiB, and the five in flight, that Kafka's producer allows by default. */
const SHAPE = {
  partitions: 16,
  connections: 8,
  requestsInFlight: 5,
  batchesPerRequest: 2,
  messagesPerBatch: 500,
};

export const FULL: Workload = {
  ...SHAPE,
  bytes: 2 * GIB,
  warmUpRequests: 30_000,
  warmUpBytes: 512 * MIB,
  toolMessages: 400_000,
};

export const QUICK: Workload = {
  ...SHAPE,
  bytes: 320 * MIB,
  warmUpRequests: 2000,
  warmUpBytes: 32 * MIB,
  toolMessages: 50_000,
};
