import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BenchError } from "../harness/errors.ts";
import { KIB, MIB } from "../harness/units.ts";
import { VALUE_BYTES } from "../load/batches.ts";
import type { Topic } from "../load/topic.ts";
import { runWithKafka } from "./kafka-jars.ts";
import { assignments } from "./kafka.ts";

export const TOOL_JAVA_OPTIONS = [
  "-Xms512m",
  "-Xmx512m",
  "-XX:+AlwaysPreTouch",
  "-XX:+UseParallelGC",
  "-XX:-UsePerfData",
  "-Duser.language=en",
];

/** The first quarter of the messages warms the client's compiler, and is not counted. */
export function producerPerformanceArguments(messages: number): string[] {
  const producer = assignments({
    acks: "all",
    "batch.size": 256 * KIB,
    "linger.ms": 10,
    "buffer.memory": 128 * MIB,
    "max.request.size": 4 * MIB,
    "send.buffer.bytes": -1,
  });
  const options = {
    "--num-records": messages,
    "--warmup-records": Math.floor(messages / 4),
    "--throughput": -1,
    "--key-distribution": "range",
    "--record-key-range": messages,
  };
  return [...Object.entries(options).flat().map(String), "--command-property", ...producer];
}

/** Runs Kafka's own load tool, and resolves to the bytes of values a second that it reports. */
export async function producerPerformance(
  directory: string,
  topic: Topic,
  messages: number,
): Promise<number> {
  // Without a file, the tool spends much of its time making up each value.
  const payloads = join(directory, "payloads.txt");
  const line = (): string => randomBytes((VALUE_BYTES * 3) / 4).toString("base64");
  await writeFile(payloads, Array.from({ length: 1000 }, line).join("\n"));

  const where = ["--bootstrap-server", `127.0.0.1:${topic.port}`, "--topic", topic.name];
  const args = [...where, "--payload-file", payloads, ...producerPerformanceArguments(messages)];
  const output = await runWithKafka(
    "org.apache.kafka.tools.ProducerPerformance",
    args,
    TOOL_JAVA_OPTIONS,
  );
  const rate = /steady state records sent, ([\d.]+) records\/sec/.exec(output)?.[1];
  if (rate === undefined) {
    throw new BenchError("BENCH_PROCESS_FAILED", "ProducerPerformance reported no rate.", output);
  }
  return Number(rate) * VALUE_BYTES;
}
