import { once } from "node:events";
import { connect, type Socket } from "node:net";
import {
  type Api,
  decodeResponse,
  encodeRequest,
  readCorrelationId,
  type RequestInput,
  type ResponseOf,
  SIZE_PREFIX_BYTES,
} from "@varve/protocol";
import { BenchError } from "../harness/errors.ts";

export const SILENCE_MS_MAX = 120_000;

export function connectionFailed(cause: string): BenchError {
  return new BenchError("BENCH_PROCESS_FAILED", `The connection to the broker failed: ${cause}.`);
}

interface Waiting {
  readonly correlationId: number;
  resolve(frame: Buffer): void;
  reject(error: Error): void;
}

/** A pipelined connection to a broker on loopback. It never retries: a failure spoils the round. */
export class Connection implements Disposable {
  readonly #socket: Socket;
  readonly #waiting: Waiting[] = [];
  #chunks: Buffer[] = [];
  #bufferedBytes = 0;
  #neededBytes = SIZE_PREFIX_BYTES;
  #nextId = 0;
  #failure: Error | undefined;

  static async open(port: number): Promise<Connection> {
    const socket = connect({ host: "127.0.0.1", port, noDelay: true, timeout: SILENCE_MS_MAX });
    await once(socket, "connect");
    return new Connection(socket);
  }

  private constructor(socket: Socket) {
    this.#socket = socket;
    socket.on("data", (chunk: Buffer) => this.#receive(chunk));
    socket.on("timeout", () => this.#fail(`it was silent for ${SILENCE_MS_MAX} ms`));
    socket.on("error", (error) => this.#fail(error.message));
    socket.on("close", () => this.#fail("it was closed"));
  }

  /** Batches are not copied: leave them unchanged until the response. */
  async request<A extends Api>(
    api: A,
    apiVersion: number,
    body: RequestInput<A>,
  ): Promise<ResponseOf<A>> {
    if (this.#failure) throw this.#failure;
    const correlationId = this.#nextId++;
    const chunks = encodeRequest(api, { apiVersion, correlationId, clientId: "bench" }, body);
    this.#socket.cork();
    for (const chunk of chunks) this.#socket.write(chunk);
    this.#socket.uncork();
    const frame = await new Promise<Buffer>((resolve, reject) => {
      this.#waiting.push({ correlationId, resolve, reject });
    });
    return decodeResponse(api, apiVersion, frame);
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bufferedBytes += chunk.length;
    if (this.#bufferedBytes < this.#neededBytes) return;

    let rest = this.#bufferedBytes === chunk.length ? chunk : Buffer.concat(this.#chunks);
    for (;;) {
      this.#neededBytes =
        SIZE_PREFIX_BYTES + (rest.length < SIZE_PREFIX_BYTES ? 0 : rest.readUInt32BE(0));
      if (rest.length < this.#neededBytes) break;
      const frame = rest.subarray(SIZE_PREFIX_BYTES, this.#neededBytes);
      if (this.#waiting[0]?.correlationId !== readCorrelationId(frame)) {
        return this.#fail("a response came out of order");
      }
      this.#waiting.shift()?.resolve(frame);
      rest = rest.subarray(this.#neededBytes);
    }
    this.#chunks = [rest];
    this.#bufferedBytes = rest.length;
  }

  #fail(cause: string): void {
    this.#failure ??= connectionFailed(cause);
    for (const waiting of this.#waiting.splice(0)) waiting.reject(this.#failure);
    this.#socket.destroy();
  }

  [Symbol.dispose](): void {
    this.#socket.destroy();
  }
}
