import { readBatchHeader } from "@varve/protocol/records";
import type { Child } from "../../harness/child.ts";
import { wrongData } from "../../harness/errors.ts";
import { privateBytes } from "../../harness/proc.ts";
import { Connection } from "../../load/connection.ts";
import { Generator, type Shape } from "../../load/generator.ts";
import { byOffset, type Sent } from "../../load/read-back.ts";
import { fetchFrom, type Topic } from "../../load/topic.ts";
import { firstSend, type Installed } from "./first-send.ts";

/** One topic of one broker, through that broker's lives, and all that it has acknowledged. */
export class History implements AsyncDisposable {
  readonly sent: Sent[] = [];
  readonly #installed: Installed;
  readonly #topic: Topic;
  #child: Child | undefined;

  constructor(installed: Installed, partitions: number) {
    this.#installed = installed;
    this.#topic = { port: installed.port, name: "history", partitions };
  }

  get privateBytes(): number {
    return this.#child ? privateBytes(this.#child.pid) : 0;
  }

  /** Launches the broker, and resolves to its process once every partition has taken a message. */
  async start(): Promise<Child> {
    const child = (this.#child = this.#installed.launch());
    this.sent.push(
      await firstSend(child, this.#topic, this.sent.length === 0 ? "create" : "exists"),
    );
    return child;
  }

  async append(shape: Shape, valueBytes: number): Promise<void> {
    using generator = await Generator.open(this.#topic, shape);
    await generator.send(valueBytes);
    this.sent.push(generator);
  }

  /** Throws unless each partition holds what was acknowledged, byte for byte, and nothing else. */
  async check(): Promise<void> {
    using connection = await Connection.open(this.#topic.port);
    for (let partition = 0; partition < this.#topic.partitions; partition++) {
      const expected = this.sent.flatMap(({ template, acknowledged }) =>
        byOffset(acknowledged[partition] ?? []).map((batch) => ({ ...batch, template })),
      );
      let [found, offset] = [0, 0];
      for (;;) {
        const { batches } = await fetchFrom(connection, this.#topic.name, partition, offset);
        if (batches.length === 0) break;
        for (const batch of batches) {
          const wanted = expected[found++];
          const isInPlace =
            wanted?.baseOffset === offset && readBatchHeader(batch).baseOffset === offset;
          if (!isInPlace || !wanted.template.matches(batch, wanted.serial))
            throw wrongData(`the batch at offset ${offset} is not the one acknowledged there`);
          offset += wanted.template.messages;
        }
      }
      if (found < expected.length)
        throw wrongData(
          `${found} of a partition's ${expected.length} acknowledged batches came back`,
        );
    }
  }

  /** `kill -9`. */
  async kill(): Promise<void> {
    await this.#child?.kill();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.kill();
  }
}
