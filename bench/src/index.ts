export { BenchError, type BenchErrorCode } from "./harness/errors.ts";
export {
  ACTIVEMQ_VERSION,
  activeMqBrokerClassPath,
  activeMqClassPath,
} from "./peers/activemq-jars.ts";
export { cached } from "./peers/cache.ts";
export {
  KAFKA_VERSION,
  kafkaClassPath,
  kafkaStreamsClassPath,
  runWithKafka,
} from "./peers/kafka-jars.ts";
export { startKafka } from "./peers/kafka.ts";
