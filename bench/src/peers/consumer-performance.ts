import { randomUUID } from "node:crypto";
import { BenchError, wrongData } from "../harness/errors.ts";
import { MIB } from "../harness/units.ts";
import { VALUE_BYTES } from "../load/batches.ts";
import type { Topic } from "../load/topic.ts";
import { runWithKafka } from "./kafka-jars.ts";
import { assignments } from "./kafka.ts";
import { TOOL_JAVA_OPTIONS } from "./producer-performance.ts";

export function consumerPerformanceArguments(messages: number): string[] {
  const options = {
    "--num-records": messages,
    "--fetch-size": MIB,
    "--socket-buffer-size": -1,
    "--timeout": 60_000,
  };
  const consumer = assignments({ "max.poll.records": 10_000, "enable.auto.commit": "false" });
  return [...Object.entries(options).flat().map(String), "--command-property", ...consumer];
}

/** Reads a whole topic with Kafka's own tool, and resolves to bytes of values a second, once it has joined. */
export async function consumerPerformance(topic: Topic, messages: number): Promise<number> {
  const where = ["--bootstrap-server", `127.0.0.1:${topic.port}`, "--topic", topic.name];
  const args = [...where, "--group", randomUUID(), ...consumerPerformanceArguments(messages)];
  const output = await runWithKafka(
    "org.apache.kafka.tools.ConsumerPerformance",
    args,
    TOOL_JAVA_OPTIONS,
  );
  const [names = [], values = []] = output
    .slice(output.indexOf("start.time"))
    .split("\n", 2)
    .map((line) => line.split(", "));
  const column = (name: string): number => Number(values[names.indexOf(name)]);
  const [read, rate] = [column("data.consumed.in.nMsg"), column("fetch.nMsg.sec")];
  if (!(rate > 0))
    throw new BenchError("BENCH_PROCESS_FAILED", "ConsumerPerformance reported no rate.", output);
  if (read !== messages)
    throw wrongData(`ConsumerPerformance read ${read} of ${messages} messages`);
  return rate * VALUE_BYTES;
}
