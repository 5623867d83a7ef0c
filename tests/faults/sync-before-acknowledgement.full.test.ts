import { readFileSync } from "node:fs";
import { connect as connectSocket } from "node:net";
import { join } from "node:path";
import { connect } from "@varve/client";
import { Produce, decodeResponse, encodeRequest } from "@varve/protocol";
import { encodeBatch } from "@varve/protocol/records";
import { expect, test } from "vitest";
import { framesOf } from "../support/frames.ts";
import { ServerProcess, scratchDirectory } from "../support/index.ts";
import { type Call, parseTrace, straceCommand } from "./strace.ts";

const SENDERS = 32;
const REQUESTS_EACH = 25;
const WRITES = ["write", "writev", "pwrite64", "pwritev", "pwritev2"];
const SEGMENT = /\/commitlog\/\d{20}[^/]*$/;
/** Every request has its own correlation id from here up, and its message repeats that id. */
const FIRST_ID = 7_000_000;
const markOf = (id: number) => `<request ${id}>`;

/** One message a request, each waiting for its reply, on a connection of its own. */
async function sendInTurn(port: number, ids: readonly number[]) {
  const socket = connectSocket({ port, host: "127.0.0.1", noDelay: true });
  const replies = framesOf(socket);
  for (const correlationId of ids) {
    const records = encodeBatch([{ value: markOf(correlationId).repeat(20) }]);
    const topics = [{ name: "traced", partitions: [{ partition: 0, records }] }];
    const body = { acks: -1, timeoutMs: 30_000, topics };
    socket.write(Buffer.concat(encodeRequest(Produce, { apiVersion: 9, correlationId }, body)));
    const { done, value } = await replies.next();
    if (done) throw new Error("The server closed the connection.");
    expect(decodeResponse(Produce, 9, value.subarray(4)).topics[0]?.partitions[0]?.errorCode).toBe(
      0,
    );
  }
  socket.destroy();
}

/** For each request: the syncs that lie between its writes and its acknowledgement, if all do. */
async function traceRequests(flush: string) {
  const output = join(scratchDirectory(), "trace");
  await using server = await ServerProcess.start({
    under: straceCommand(output, [...WRITES, "fdatasync"]),
    flags: ["--segment-size", "128KiB", "--flush", flush],
  });
  {
    await using client = await connect(server.address);
    await client.topics.create("traced");
  }
  const ids = Array.from({ length: SENDERS }, (_, sender) =>
    Array.from({ length: REQUESTS_EACH }, (_, n) => FIRST_ID + sender * REQUESTS_EACH + n),
  );
  await Promise.all(ids.map((own) => sendInTurn(server.port, own)));
  await server.stop();

  const calls = parseTrace(readFileSync(output, "latin1"));
  const onSegments = calls.filter(({ target }) => SEGMENT.test(target));
  const syncs = onSegments.filter(({ name, result }) => name === "fdatasync" && result === 0);
  const replies = calls.filter(
    ({ target, data }) => target.startsWith("socket:") && data.length > 8,
  );

  return ids.flat().map((id) => {
    const writes = onSegments.filter(({ data }) => data.includes(markOf(id)));
    const acknowledgement = replies.find(({ data }) => data.readInt32BE(4) === id);
    expect(writes.length, `the write of request ${id} is in the trace`).toBeGreaterThan(0);
    expect(acknowledgement, `the reply to request ${id} is in the trace`).toBeDefined();
    const syncOf = (write: Call) =>
      syncs.find(
        ({ target, began, ended }) =>
          target === write.target && began > write.ended && ended < (acknowledgement?.began ?? 0),
      );
    const covering = writes.map(syncOf);
    return { id, sync: covering.includes(undefined) ? undefined : covering.at(-1) };
  });
}

test("a sync lies between each request's write and its acknowledgement, and many share one", async () => {
  const requests = await traceRequests("sync");
  expect(requests.filter(({ sync }) => !sync).map(({ id }) => id)).toEqual([]);

  const syncs = new Set(requests.map(({ sync }) => sync));
  const segments = new Set(requests.map(({ sync }) => sync?.target));
  expect(segments.size, "the requests cross segment rolls").toBeGreaterThan(1);
  expect(requests.length / syncs.size, "requests for each sync").toBeGreaterThan(4);
});

test("the same trace catches asynchronous flush acknowledging first", async () => {
  const requests = await traceRequests("async");
  expect(requests.filter(({ sync }) => !sync).length).toBeGreaterThan(requests.length / 2);
});
