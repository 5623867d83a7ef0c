import { run } from "../harness/child.ts";
import { findProgram } from "../harness/programs.ts";
import { fetchJars } from "./maven.ts";

export const KAFKA_VERSION = "4.4.0";
/** Without a binding Kafka logs nothing, not even why it failed. With one it logs errors only. */
const LOG_BINDING = "org.apache.logging.log4j:log4j-slf4j-impl:2.25.5";

/** The class path of Kafka's broker, Java client and tools. Fetched with Maven on first use. */
export function kafkaClassPath(): Promise<string> {
  return fetchJars(`kafka-${KAFKA_VERSION}`, [
    `org.apache.kafka:kafka_2.13:${KAFKA_VERSION}`,
    `org.apache.kafka:kafka-clients:${KAFKA_VERSION}`,
    `org.apache.kafka:kafka-tools:${KAFKA_VERSION}`,
    LOG_BINDING,
  ]);
}

export function kafkaStreamsClassPath(): Promise<string> {
  return fetchJars(`kafka-streams-${KAFKA_VERSION}`, [
    `org.apache.kafka:kafka-streams:${KAFKA_VERSION}`,
    LOG_BINDING,
  ]);
}

/**
 * Runs a main class, or a `.java` file, with Kafka on the class path, and resolves to what it
 * printed on both streams. Rejects unless it exits with 0.
 */
export async function runWithKafka(
  main: string,
  args: readonly string[],
  javaOptions: readonly string[] = [],
): Promise<string> {
  const java = findProgram("java");
  return run(main, java, [...javaOptions, "-cp", await kafkaClassPath(), main, ...args]);
}
