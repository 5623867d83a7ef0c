import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseTrace } from "../faults/strace.ts";
import { scratchDirectory, ServerProcess } from "../support/index.ts";
import { batchOf, createTopic, sender } from "./load.ts";

const READS = ["read", "readv", "pread64", "preadv", "preadv2", "recvfrom", "recvmsg"];
const WRITES = ["write", "writev", "pwrite64", "pwritev", "pwritev2", "sendto", "sendmsg"];
const SYNCS = ["fsync", "fdatasync"];
const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);

/** Counts the calls of the server from the first request of `work` to its last reply. */
async function callsDuring(partitions: number, work: (server: ServerProcess) => Promise<unknown>) {
  const output = join(scratchDirectory(), "trace");
  const traced = [...READS, ...WRITES, ...SYNCS].join();
  await using server = await ServerProcess.start({
    under: ["strace", "-D", "-f", "-yy", "-s", "0", "-e", traced, "-o", output],
    flags: ["--segment-size", "64MiB"],
  });
  await createTopic(server, partitions);
  const first = readFileSync(output, "latin1").split("\n").length - 1;
  await work(server);
  await server.stop();

  const all = parseTrace(readFileSync(output, "latin1"));
  const last = all.findLast(
    ({ name, target }) => WRITES.includes(name) && target.startsWith("TCP"),
  );
  const calls = all.filter(
    ({ began, result }) => began >= first && began <= last!.began && result > -1,
  );
  const count = (names: string[], on: RegExp) =>
    calls.filter(({ name, target }) => names.includes(name) && on.test(target)).length;
  return {
    socketReads: count(READS, /^TCP/),
    socketWrites: count(WRITES, /^TCP/),
    logReads: count(READS, /\/commitlog\//),
    logWrites: count(WRITES, /\/commitlog\//),
    logSyncs: count(SYNCS, /\/commitlog\//),
    allSyncs: count(SYNCS, /./),
  };
}

async function inTurn(server: ServerProcess, requests: number, batch: Buffer, to = [0]) {
  using client = sender(server);
  for (let n = 0; n < requests; n++) await client.produce(batch, to);
}

test("a lone send costs one read, one write of the log, one sync and one reply", async () => {
  const calls = await callsDuring(1, (server) => inTurn(server, 200, batchOf(1)));
  expect(calls.logReads).toBe(0);
  // The slack is for what is not the requests': a connection's end, a checkpoint that falls due.
  for (const kind of ["socketReads", "socketWrites", "logWrites", "logSyncs"] as const) {
    expect(calls[kind], kind).toBeGreaterThanOrEqual(200);
    expect(calls[kind], kind).toBeLessThanOrEqual(210);
  }
  expect(calls.allSyncs).toBeLessThanOrEqual(250);
});

test("64 senders share the log's writes and syncs", async () => {
  const calls = await callsDuring(16, (server) =>
    Promise.all(upTo(64).map((n) => inTurn(server, 20, batchOf(1), [n % 16]))),
  );
  const requests = 64 * 20;
  expect(calls.socketWrites).toBeGreaterThanOrEqual(requests);
  expect(calls.socketReads + calls.socketWrites).toBeLessThanOrEqual(2 * requests + 2 * 64);
  // About 20 share each. Fewer do where the senders are slow beside the disk.
  expect(calls.logSyncs).toBeGreaterThanOrEqual(20);
  expect(Math.max(calls.logWrites, calls.logSyncs)).toBeLessThanOrEqual(requests / 4);
  expect(calls.logReads).toBe(0);
});

test("a request for 2,000 partitions is one sync, like one for a single partition", async () => {
  const calls = await callsDuring(2000, (server) => inTurn(server, 10, batchOf(1), upTo(2000)));
  expect(calls.logSyncs).toBeGreaterThanOrEqual(10);
  expect(Math.max(calls.logWrites, calls.logSyncs, calls.socketWrites)).toBeLessThanOrEqual(15);
  expect(calls.allSyncs).toBeLessThanOrEqual(60);
});
