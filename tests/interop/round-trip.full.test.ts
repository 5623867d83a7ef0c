import { connect } from "@varve/client";
import { expect, test } from "vitest";
import { ServerProcess, readAll, seededRandom } from "../support/index.ts";
import {
  type Tool,
  cli,
  expectRoundTrips,
  generateLines,
  outputOf,
  sdk,
} from "../support/round-trip.ts";

const random = seededRandom();
const file = generateLines(random);

const kcatWith = (...flags: string[]): Tool => ({
  write: (address, topic, input) =>
    outputOf(["kcat", "-P", "-b", address, "-t", topic, ...flags], input),
  read: (address, topic) =>
    outputOf(["kcat", "-C", "-b", address, "-t", topic, "-o", "beginning", "-eq"]),
});

test(`lines pass byte for byte between the CLI, the SDK and kcat (seed ${random.seed})`, () =>
  expectRoundTrips({ cli, sdk, kcat: kcatWith() }, file));

test.for(["gzip", "snappy", "lz4", "zstd"])(
  "the SDK reads what kcat sent with %s",
  async (codec) => {
    await using server = await ServerProcess.start();
    await kcatWith("-z", codec).write(server.address, "packed", file);
    expect((await sdk.read(server.address, "packed")).equals(file)).toBe(true);
  },
);

test("a key takes the partition that librdkafka's murmur2 gives it", async () => {
  await using server = await ServerProcess.start({ flags: ["--default-partitions", "13"] });
  const keys = Array.from(
    { length: 300 },
    (_, n) => `${n}é${random.bytes(n % 20).toString("hex")}`,
  );
  const lines = Buffer.from(keys.map((key) => `${key}:value\n`).join(""));
  await kcatWith("-K:", "-X", "partitioner=murmur2").write(server.address, "keyed", lines);
  const theirs = await readAll(server.address, "keyed");

  await using client = await connect(server.address);
  const ours = await Promise.all(
    theirs.map(({ key }) => client.send("keyed", "", { key: String(key) })),
  );
  expect(theirs).toHaveLength(keys.length);
  expect(ours.map(({ partition }) => partition)).toEqual(theirs.map(({ partition }) => partition));
});
