import { Produce } from "@varve/protocol";
import { wrongData } from "../harness/errors.ts";
import { BatchTemplate } from "./batches.ts";
import { Connection } from "./connection.ts";
import { requireSuccess, type Topic } from "./topic.ts";

/**
 * How messages are packed and sent. Each connection has its own share of the partitions, or all of
 * them where a share would not fill a request.
 */
export interface Shape {
  readonly connections: number;
  /** On each connection. */
  readonly requestsInFlight: number;
  /** Each goes to another partition, so at most as many as the topic has. */
  readonly batchesPerRequest: number;
  readonly messagesPerBatch: number;
}

/** A batch that the broker said it had stored. */
export interface Acknowledged {
  readonly serial: number;
  readonly baseOffset: number;
}

interface Lane {
  readonly connection: Connection;
  readonly partitions: readonly number[];
  /** One set of buffers for each request in flight. */
  readonly slots: readonly Buffer[][];
  /** By partition: the offset of the last batch that was acknowledged. */
  readonly lastOffsets: Float64Array;
  requests: number;
}

/** Sends ready-made batches as fast as a broker acknowledges them, and remembers what it sent. */
export class Generator implements Disposable {
  readonly template: BatchTemplate;
  /** By partition, in the order of the acknowledgements. */
  readonly acknowledged: readonly Acknowledged[][];
  readonly #topic: Topic;
  readonly #shape: Shape;
  readonly #lanes: readonly Lane[];
  #nextSerial = 0;

  /** Connects and makes every buffer, so that `send` has nothing to do but send. */
  static async open(topic: Topic, shape: Shape): Promise<Generator> {
    const opening = Array.from({ length: shape.connections }, () => Connection.open(topic.port));
    return new Generator(topic, shape, await Promise.all(opening));
  }

  private constructor(topic: Topic, shape: Shape, connections: readonly Connection[]) {
    const partitions = Array.from({ length: topic.partitions }, (_, partition) => partition);
    this.#topic = topic;
    this.#shape = shape;
    this.template = new BatchTemplate(shape.messagesPerBatch, Date.now());
    this.acknowledged = partitions.map(() => []);
    const shares =
      partitions.length < connections.length * shape.batchesPerRequest ? 1 : connections.length;
    this.#lanes = connections.map((connection, lane) => ({
      connection,
      partitions: partitions.filter((partition) => partition % shares === lane % shares),
      lastOffsets: new Float64Array(partitions.length).fill(-1),
      requests: 0,
      slots: Array.from({ length: shape.requestsInFlight }, () =>
        Array.from({ length: shape.batchesPerRequest }, () => this.template.allocate()),
      ),
    }));
  }

  /** Sends at least `valueBytes` of values, the same on each connection; resolves to how many. */
  async send(valueBytes: number): Promise<number> {
    const { connections, batchesPerRequest } = this.#shape;
    const sweepBytes = connections * batchesPerRequest * this.template.valueBytes;
    const requests = Math.ceil(valueBytes / sweepBytes);
    await Promise.all(this.#lanes.map((lane) => this.#drive(lane, requests)));
    return requests * sweepBytes;
  }

  async #drive(lane: Lane, requests: number): Promise<void> {
    const last = lane.requests + requests;
    await Promise.all(
      lane.slots.map(async (buffers) => {
        while (lane.requests < last) await this.#produce(lane, buffers, lane.requests++);
      }),
    );
  }

  async #produce(lane: Lane, buffers: readonly Buffer[], request: number): Promise<void> {
    const partitions = buffers.map((buffer, index) => {
      const serial = this.#nextSerial++;
      const partition =
        lane.partitions[(request * buffers.length + index) % lane.partitions.length];
      if (partition === undefined) throw new RangeError("The topic has no partitions.");
      return { partition, serial, records: this.template.stamp(buffer, serial) };
    });
    const topics = [{ name: this.#topic.name, partitions }];
    const response = await lane.connection.request(Produce, 9, {
      acks: -1,
      timeoutMs: 60_000,
      topics,
    });
    const outcomes = new Map(response.topics[0]?.partitions.map((each) => [each.partition, each]));
    for (const { partition, serial } of partitions) {
      const outcome = outcomes.get(partition);
      requireSuccess("store a batch", outcome?.errorCode);
      const baseOffset = outcome?.baseOffset ?? -1;
      if (baseOffset <= (lane.lastOffsets[partition] ?? -1))
        throw wrongData(`the batch at offset ${baseOffset} overtook one that was sent before it`);
      lane.lastOffsets[partition] = baseOffset;
      this.acknowledged[partition]?.push({ serial, baseOffset });
    }
  }

  [Symbol.dispose](): void {
    for (const { connection } of this.#lanes) connection[Symbol.dispose]();
  }
}
