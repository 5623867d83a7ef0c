export { BenchError, type BenchErrorCode } from "./harness/errors.ts";
export { KAFKA_VERSION, kafkaClassPath, runWithKafka } from "./peers/kafka-jars.ts";
