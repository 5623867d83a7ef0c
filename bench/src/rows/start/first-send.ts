import { CreateTopics, describeError, ErrorCode, Produce } from "@varve/protocol";
import type { Child } from "../../harness/child.ts";
import { BatchTemplate } from "../../load/batches.ts";
import { Connection } from "../../load/connection.ts";
import type { Acknowledged } from "../../load/generator.ts";
import type { Sent } from "../../load/read-back.ts";
import { requireSuccess, type Topic } from "../../load/topic.ts";

const START_MS_MAX = 120_000;

/** A broker that can be started, as often as is wanted, on one directory and one port. */
export interface Installed {
  readonly port: number;
  launch(): Child;
}

/** Resolves once a broker that was just launched has acknowledged a message for each partition. */
export async function firstSend(
  child: Child,
  topic: Topic,
  state: "create" | "exists",
): Promise<Sent> {
  const template = new BatchTemplate(1, Date.now());
  const acknowledged = Array.from({ length: topic.partitions }, (): Acknowledged[] => []);
  using connection = await child.until("it listened", START_MS_MAX, () =>
    Connection.open(topic.port).catch(() => undefined),
  );
  if (state === "create") {
    await child.until("it had made a topic", START_MS_MAX, async () => {
      const topics = [{ name: topic.name, numPartitions: topic.partitions }];
      const response = await connection.request(CreateTopics, 7, {
        topics,
        timeoutMs: START_MS_MAX,
      });
      return succeeded("create a topic", response.topics[0]?.errorCode) || undefined;
    });
  }
  return await child.until("it acknowledged a send", START_MS_MAX, async () => {
    const partitions = [...acknowledged.keys()]
      .filter((partition) => acknowledged[partition]?.length === 0)
      .map((partition) => ({ partition, records: template.stamp(template.allocate(), partition) }));
    const topics = [{ name: topic.name, partitions }];
    const response = await connection.request(Produce, 9, {
      acks: -1,
      timeoutMs: START_MS_MAX,
      topics,
    });
    for (const { partition, errorCode, baseOffset } of response.topics[0]?.partitions ?? []) {
      if (succeeded("store a batch", errorCode))
        acknowledged[partition]?.push({ serial: partition, baseOffset });
    }
    return acknowledged.every(({ length }) => length > 0) ? { template, acknowledged } : undefined;
  });
}

/** False for a refusal that a client would retry, as while Kafka elects a leader. */
function succeeded(action: string, errorCode: number | undefined): boolean {
  if (errorCode !== undefined && errorCode !== ErrorCode.NONE && describeError(errorCode).retriable)
    return false;
  requireSuccess(action, errorCode);
  return true;
}
