import { encodeBatch } from "@varve/protocol/records";
import { describe, expect, test } from "vitest";
import { MINUTE, Rig } from "./messaging-support.ts";
import { DAY, upTo } from "./support.ts";

async function producing() {
  const rig = await Rig.open();
  await rig.broker.topics.create("t");
  const id = await rig.broker.newProducerId();
  /** Two messages, and so two sequences. Resolves to the offset, or the error's code. */
  const batch = async (baseSequence: number, epoch = 0) => {
    const records = [{ value: `${baseSequence}` }, { value: "" }];
    const bytes = encodeBatch(records, { producer: { id, epoch, baseSequence } });
    const [outcome] = await rig.broker.produce([{ topic: "t", partition: 0, bytes }]);
    return outcome!.error ? outcome!.error.code : outcome!.baseOffset;
  };
  const stored = async () => (await rig.stored("t")).filter(Boolean).join(" ");
  return { rig, batch, stored };
}

describe("an idempotent producer", () => {
  test.for(["cutPower", "rebuild"] as const)(
    "gets the first offsets for its five batches in flight, after %s",
    async (how) => {
      const { rig, batch, stored } = await producing();
      const sequences = [0, 2, 4, 6, 8];
      expect(await Promise.all([...sequences, 8].map((sequence) => batch(sequence)))).toEqual([
        ...sequences,
        8,
      ]);
      await rig.churn();
      await rig.restart(how);
      expect(await Promise.all([...sequences, 10].map((sequence) => batch(sequence)))).toEqual([
        ...sequences,
        10,
      ]);
      expect(await stored()).toBe("0 2 4 6 8 10");
    },
  );

  test("is refused a gap, an old epoch, and a new one that does not start at 0", async () => {
    const { batch } = await producing();
    const answers = [
      await batch(0),
      await batch(4),
      await batch(2, 1),
      await batch(0, 1),
      await batch(2),
    ];
    expect(answers).toEqual([
      0,
      "BROKER_OUT_OF_SEQUENCE",
      "BROKER_OUT_OF_SEQUENCE",
      2,
      "BROKER_PRODUCER_FENCED",
    ]);
  });

  test("goes on from the last sequence to the first", async () => {
    const { batch } = await producing();
    expect([await batch(2 ** 31 - 1), await batch(1), await batch(2 ** 31 - 1)]).toEqual([0, 2, 0]);
  });

  test.for([0, 2])(
    "is not told that a batch is stored, nor let past it, when its commit fails (from %i)",
    async (first) => {
      const { rig, batch, stored } = await producing();
      if (first > 0) await batch(0);
      let answers: Promise<unknown>[] = [];
      await rig.failing(() => (answers = [batch(first), batch(first), batch(first + 2)]));
      expect(await Promise.all(answers)).toEqual(["BROKER_BUSY", "BROKER_BUSY", "BROKER_BUSY"]);
      expect([await batch(first + 2), await batch(first), await batch(first + 2)]).toEqual([
        "BROKER_OUT_OF_SEQUENCE",
        first,
        first + 2,
      ]);
      expect(await stored()).toBe(first > 0 ? "0 2 4" : "0 2");
    },
  );

  test("gets its first answer though the topic would now refuse the batch, and is forgotten after a day", async () => {
    const { rig, batch } = await producing();
    await batch(0);
    await rig.broker.topics.configure("t", { "max.message.bytes": "10" });
    expect([await batch(0), await batch(2)]).toEqual([0, "BROKER_TOO_LARGE"]);
    await rig.broker.topics.configure("t", { "max.message.bytes": null });
    await rig.restart();
    await rig.wait(DAY);
    await rig.broker.cleanUp();
    expect(await batch(40)).toBe(2);
  });
});

describe("a dedupe id", () => {
  test("keeps out a second message within its window and its topic, across restarts", async () => {
    const rig = await Rig.open();
    const send = (topic: string, ...ids: (string | undefined)[]) =>
      rig.broker.send(
        topic,
        ids.map((dedupeId) => ({ value: `${dedupeId}`, dedupeId })),
      );
    const at = (offset: number, duplicate?: true) => ({
      topicId: 1,
      partition: 0,
      offset,
      duplicate,
    });
    expect(await Promise.all([send("t", "a", undefined, "a", "b"), send("t", "b")])).toEqual([
      [at(0), at(1), at(0, true), at(2)],
      [at(2, true)],
    ]);
    await rig.restart();
    await rig.wait(10 * MINUTE - 1001);
    await rig.broker.cleanUp();
    expect(await send("t", "a")).toEqual([at(0, true)]);
    expect(await send("u", "a")).toEqual([{ ...at(0), topicId: 2 }]);
    await rig.wait(1);
    expect(await send("t", "a")).toEqual([at(3)]);
  });

  test("tells a repeated call from a duplicate, and covers a delayed message", async () => {
    const rig = await Rig.open();
    const send = async (token: string) => {
      const messages = upTo(2).map(() => ({ value: "v", dedupeId: "a", delayMs: MINUTE }));
      return (await rig.broker.send("t", messages, { token })).map(
        ({ duplicate }) => duplicate ?? false,
      );
    };
    expect([await send("1"), await send("1"), await send("2")]).toEqual([
      [false, true],
      [false, true],
      [true, true],
    ]);
    await rig.wait(MINUTE);
    expect(await rig.stored("t")).toEqual(["v"]);
  });
});
