import { fileURLToPath } from "node:url";
import { cached, kafkaStreamsClassPath, runWithKafka } from "@varve/bench";
import { expect, onTestFinished, test, vi } from "vitest";
import { connected } from "../client/support.ts";
import { collect, run, scratchDirectory, ServerProcess, start } from "../support/index.ts";
import { expectToTransact } from "./transactions-support.ts";

const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m"];
/** The first run downloads the client. */
const FETCHING = { timeout: 600_000 };
const WORDS = ["clay", "silt", "sand", "ash", "pollen"];

const program = (name: string) => fileURLToPath(new URL(`transactions/${name}`, import.meta.url));

async function linesOf(command: string[], options: Parameters<typeof run>[1] = {}) {
  const { code, stdout, stderr } = await run(command, options);
  expect(code, stderr).toBe(0);
  return stdout.toString().trim().split("\n");
}

test("Java commits, aborts, is fenced, and reads what is committed", FETCHING, () =>
  expectToTransact(async (address) => {
    const output = await runWithKafka(program("Transactor.java"), [address], QUICK_START);
    return output.split("\n").filter((line) => /^(fenced|read|org\.)/.test(line));
  }),
);

test("so does confluent-kafka for Python", FETCHING, async () => {
  const library = await cached("confluent-kafka-2.16.2", async (cwd) => {
    await linesOf(["python3", "-m", "pip", "install", "--target", ".", "confluent-kafka==2.16.2"], {
      cwd,
    });
  });
  await expectToTransact((address) =>
    linesOf(["python3", program("transactor.py"), address], { env: { PYTHONPATH: library } }),
  );
});

test(
  "Kafka Streams counts each word once, though the broker and then it are killed",
  FETCHING,
  async () => {
    const classPath = await kafkaStreamsClassPath();
    await using server = await ServerProcess.start({ flags: ["--first-rebalance-delay=0s"] });
    const varve = await connected(server.address);
    for (const topic of ["lines", "counts"]) await varve.topics.create(topic, { partitions: 2 });
    const directory = scratchDirectory();
    await linesOf([
      "javac",
      "-proc:none",
      "-cp",
      classPath,
      "-d",
      directory,
      program("WordCount.java"),
    ]);
    const count = () => {
      const running = start([
        "java",
        ...QUICK_START,
        "-cp",
        `${classPath}:${directory}`,
        "WordCount",
        server.address,
        directory,
      ]);
      onTestFinished(({ task }) => {
        running.child.kill("SIGKILL");
        if (task.result?.state === "fail")
          console.error(running.stdout(), running.stderr(), server.log);
      });
      return running;
    };

    let lines = 0;
    const sendLine = () => varve.send("lines", WORDS.join(" "), { partition: lines++ % 2 });
    const waitFor = (check: () => Promise<void>) =>
      vi.waitFor(check, { timeout: 90_000, interval: 25 });
    /** Sends until a transaction has counts that are not committed. */
    const untilMidTransaction = () =>
      waitFor(async () => {
        await sendLine();
        const open = await varve.transactions.listKafka();
        expect(open.some(({ topics, heldBack }) => topics.includes("counts") && heldBack > 0)).toBe(
          true,
        );
      });
    /** Each word's counts must be 1, 2, 3… up to the number of lines: none twice, and none left out. */
    const expectCounted = () =>
      waitFor(async () => {
        const counts = await collect(varve.read("counts"));
        for (const word of WORDS) {
          const seen = counts
            .filter(({ key }) => String(key) === word)
            .map(({ value }) => Number(String(value)));
          expect(seen).toEqual(Array.from({ length: lines }, (_, n) => n + 1));
        }
      });

    const first = count();
    await sendLine();
    await expectCounted();

    await untilMidTransaction();
    await server.kill();
    await server.restart();
    await sendLine();
    await expectCounted();

    // Its successor has only the changelog to go by, compacted and with an aborted tail.
    await varve.topics.configure("words-count-changelog", { "min.cleanable.dirty.ratio": "0" });
    await varve.cleanUp();
    await untilMidTransaction();
    first.child.kill("SIGKILL");
    await first.outcome;
    count();
    await sendLine();
    await expectCounted();
    await server.expectSound();
  },
);
