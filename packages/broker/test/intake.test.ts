import { compressBatch, encodeBatch } from "@varve/protocol/records";
import { describe, expect, test } from "vitest";
import { fileEngineOnly } from "./engines.ts";
import { Rig } from "./messaging-support.ts";

async function withTopics(...names: string[]) {
  const rig = await Rig.open();
  for (const name of names) await rig.broker.topics.create(name);
  /** Resolves to the offset, or the error's code. */
  const produce = async (topic: string, bytes: Uint8Array) => {
    const [outcome] = await rig.broker.produce([{ topic, partition: 0, bytes }]);
    return outcome!.error ? outcome!.error.code : outcome!.baseOffset;
  };
  return { rig, produce };
}

const one = (value: string) => encodeBatch([{ value }]);

describe("calls of produce in one turn", () => {
  test("keep their order among compressed batches and sends", async () => {
    const { rig, produce } = await withTopics("t");
    const compressed = await compressBatch(one("alone"), "gzip");
    const offsets = await Promise.all([
      produce("t", one("a")),
      produce("t", compressed),
      produce("t", one("b")),
      rig.broker.send("t", [{ value: "c" }]).then(([sent]) => sent!.offset),
      produce("t", one("d")),
    ]);
    expect(offsets).toEqual([0, 1, 2, 3, 4]);
  });

  test("are not failed by a stranger's bad batch, or its topic's deletion", async () => {
    const { rig, produce } = await withTopics("t", "doomed");
    const answers = Promise.all([
      produce("t", one("a")),
      produce("t", one("torn").subarray(0, 62)),
      produce("doomed", one("b")),
      produce("t", one("c")),
    ]);
    await rig.broker.topics.delete("doomed");
    const [first, torn, , last] = await answers;
    expect([first, torn, last]).toEqual([0, "BROKER_CORRUPT_BATCH", 1]);
    expect(await rig.stored("t")).toEqual(["a", "c"]);
  });

  test("do not wait for a stranger's sequence to load, and so be overtaken", async () => {
    const { rig, produce } = await withTopics("t", "other");
    const producer = { id: await rig.broker.newProducerId(), epoch: 0, baseSequence: 0 };
    await Promise.all([
      produce("other", encodeBatch([{ value: "x" }], { producer })),
      produce("t", one("first")),
      rig.broker.send("t", [{ value: "second" }]),
    ]);
    expect(await rig.stored("t")).toEqual(["first", "second"]);
  });

  test("that a stranger's failure takes along still begin their producer's sequence", async () => {
    fileEngineOnly("a commit that fails in a chosen turn");
    const { rig, produce } = await withTopics("t");
    const id = await rig.broker.newProducerId();
    const nth = (baseSequence: number) =>
      encodeBatch([{ value: `${baseSequence}` }], { producer: { id, epoch: 0, baseSequence } });
    let first: Promise<unknown> | undefined;
    await rig.failing(
      () => [],
      () => void (first = produce("t", nth(0))),
    );
    expect(await first).toBe("BROKER_BUSY");
    expect(await produce("t", nth(1))).toBe("BROKER_OUT_OF_SEQUENCE");
    expect([await produce("t", nth(0)), await produce("t", nth(1))]).toEqual([0, 1]);
  });

  test("are stored by a close that follows them at once", async () => {
    const { rig, produce } = await withTopics("t");
    const answer = produce("t", one("last"));
    await rig.broker.close();
    expect(await answer).toBe(0);
  });
});
