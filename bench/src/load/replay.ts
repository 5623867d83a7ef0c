import { once } from "node:events";
import { connect, type Socket } from "node:net";
import {
  decodeResponse,
  encodeRequest,
  Fetch,
  type RequestInput,
  type ResponseOf,
  SIZE_PREFIX_BYTES,
} from "@varve/protocol";
import { readBatchHeader, splitBatches } from "@varve/protocol/records";
import { wrongData } from "../harness/errors.ts";
import { MIB } from "../harness/units.ts";
import { connectionFailed, SILENCE_MS_MAX } from "./connection.ts";
import { byOffset, type Sent } from "./read-back.ts";
import { requireSuccess, type Topic } from "./topic.ts";

const VERSION = 12;
/** The default of Kafka's consumer. */
const PARTITION_BYTES = MIB;

/** How much of each batch is compared with what was sent: its offset, size and checksum, or all. */
export type Scrutiny = "headers" | "bytes";

/** Reads a whole topic, on connections that each have a share of it. Resolves to its bytes of values. */
export async function replay(
  topic: Topic,
  sent: Sent,
  connections: number,
  scrutiny: Scrutiny,
  partitionBytes = PARTITION_BYTES,
): Promise<number> {
  const { template } = sent;
  const cursors = sent.acknowledged.map((batches, partition) => ({
    partition,
    expected: byOffset(batches),
    found: 0,
  }));

  const take = (cursor: (typeof cursors)[number], batches: readonly Buffer[]): void => {
    if (batches.length === 0) throw wrongData(`partition ${cursor.partition} ended early`);
    for (const batch of batches) {
      const expected = cursor.expected[cursor.found++];
      const { baseOffset } = readBatchHeader(batch);
      const same =
        expected?.baseOffset === baseOffset &&
        template[scrutiny === "bytes" ? "matches" : "resembles"](batch, expected.serial);
      if (!same)
        throw wrongData(`the batch at offset ${baseOffset} is not the one acknowledged there`);
    }
  };

  const readShare = async (share: typeof cursors): Promise<void> => {
    const maxBytes = share.length * partitionBytes;
    using fetcher = await Fetcher.open(topic.port, maxBytes + MIB);
    for (;;) {
      const open = share.filter(({ expected, found }) => found < expected.length);
      if (open.length === 0) return;
      const partitions = open.map(({ partition, expected, found }) => ({
        partition,
        fetchOffset: expected[found]?.baseOffset ?? 0,
        maxBytes: partitionBytes,
      }));
      const topics = [{ name: topic.name, partitions }];
      const response = await fetcher.fetch({ maxWaitMs: 0, minBytes: 1, maxBytes, topics });
      for (const cursor of open) {
        const fetched = response.topics[0]?.partitions.find(
          (one) => one.partition === cursor.partition,
        );
        requireSuccess(`fetch from partition ${cursor.partition}`, fetched?.errorCode);
        take(cursor, splitBatches(fetched?.records ?? Buffer.alloc(0)));
      }
    }
  };

  await Promise.all(
    Array.from({ length: connections }, (_, lane) =>
      readShare(cursors.filter(({ partition }) => partition % connections === lane)),
    ),
  );
  return cursors.reduce((batches, { found }) => batches + found, 0) * template.valueBytes;
}

/** One fetch at a time, read into one buffer. A `Connection` allocates, and is slower than a broker. */
class Fetcher implements Disposable {
  readonly #socket: Socket;
  readonly #memory: Buffer;
  #filled = 0;
  #waiting: { resolve(frame: Buffer): void; reject(error: Error): void } | undefined;
  #failure: Error | undefined;

  static async open(port: number, responseBytesMax: number): Promise<Fetcher> {
    const fetcher = new Fetcher(port, responseBytesMax);
    await once(fetcher.#socket, "connect");
    return fetcher;
  }

  private constructor(port: number, responseBytesMax: number) {
    this.#memory = Buffer.allocUnsafeSlow(responseBytesMax);
    const onread = {
      buffer: () => this.#memory.subarray(this.#filled),
      callback: (length: number) => this.#receive(length),
    };
    this.#socket = connect({
      host: "127.0.0.1",
      port,
      noDelay: true,
      timeout: SILENCE_MS_MAX,
      onread,
    })
      .on("timeout", () => this.#fail(`it was silent for ${SILENCE_MS_MAX} ms`))
      .on("error", (error) => this.#fail(error.message))
      .on("close", () => this.#fail("it was closed"));
  }

  /** The response's batches are valid until the next call. */
  async fetch(body: RequestInput<typeof Fetch>): Promise<ResponseOf<typeof Fetch>> {
    if (this.#failure) throw this.#failure;
    const header = { apiVersion: VERSION, correlationId: 0, clientId: "bench" };
    this.#socket.write(Buffer.concat(encodeRequest(Fetch, header, body)));
    const frame = await new Promise<Buffer>(
      (resolve, reject) => (this.#waiting = { resolve, reject }),
    );
    return decodeResponse(Fetch, VERSION, frame);
  }

  #receive(length: number): boolean {
    this.#filled += length;
    if (this.#filled < SIZE_PREFIX_BYTES) return true;
    const end = SIZE_PREFIX_BYTES + this.#memory.readUInt32BE(0);
    if (end > this.#memory.length) this.#fail("a response is larger than was asked for");
    else if (this.#filled >= end) {
      this.#filled = 0;
      this.#waiting?.resolve(this.#memory.subarray(SIZE_PREFIX_BYTES, end));
    }
    return true;
  }

  #fail(cause: string): void {
    this.#failure ??= connectionFailed(cause);
    this.#waiting?.reject(this.#failure);
    this.#socket.destroy();
  }

  [Symbol.dispose](): void {
    this.#socket.destroy();
  }
}
