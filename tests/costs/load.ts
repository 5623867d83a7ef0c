import { randomBytes } from "node:crypto";
import { connect as connectSocket } from "node:net";
import { connect } from "@varve/client";
import {
  type Api,
  decodeResponse,
  encodeRequest,
  Fetch,
  Produce,
  type RequestInput,
} from "@varve/protocol";
import { encodeBatch } from "@varve/protocol/records";
import { expect } from "vitest";
import { framesOf } from "../support/frames.ts";
import type { ServerProcess } from "../support/index.ts";

const TOPIC = "counted";

export async function createTopic(server: ServerProcess, partitions: number) {
  await using client = await connect(server.address);
  await client.topics.create(TOPIC, { partitions });
}

/** Of messages with a key and 1 KiB. */
export function batchOf(messages: number) {
  const message = () => ({ key: randomBytes(16), value: randomBytes(1024) });
  return encodeBatch(Array.from({ length: messages }, message));
}

/** A connection that writes each request whole, and waits for its reply. */
export function sender(server: ServerProcess) {
  const socket = connectSocket({ port: server.port, host: "127.0.0.1", noDelay: true });
  const replies = framesOf(socket);
  const call = async <A extends Api>(api: A, apiVersion: number, body: RequestInput<A>) => {
    socket.write(Buffer.concat(encodeRequest(api, { apiVersion, correlationId: 1 }, body)));
    const { done, value } = await replies.next();
    if (done) throw new Error("The server closed the connection.");
    return decodeResponse(api, apiVersion, value.subarray(4));
  };
  return {
    /** The same batch to each of these partitions. */
    async produce(records: Buffer, to: readonly number[] = [0]) {
      const topics = [{ name: TOPIC, partitions: to.map((partition) => ({ partition, records })) }];
      const response = await call(Produce, 9, { acks: -1, timeoutMs: 30_000, topics });
      expect(response.topics[0]?.partitions.map(({ errorCode }) => errorCode)).toEqual(
        to.map(() => 0),
      );
    },
    /** Resolves to the bytes of batches that came. */
    async fetch(fetchOffset: number, maxBytes: number) {
      const topics = [{ name: TOPIC, partitions: [{ partition: 0, fetchOffset, maxBytes }] }];
      const response = await call(Fetch, 12, { maxWaitMs: 0, minBytes: 1, maxBytes, topics });
      return response.topics[0]?.partitions[0]?.records?.length ?? 0;
    },
    [Symbol.dispose]: () => void socket.destroy(),
  };
}
