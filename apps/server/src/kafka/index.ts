export type { ConnectionInfo } from "./connection.ts";
export type { KafkaLimits } from "./limits.ts";
export { type KafkaListener, type KafkaOptions, listenKafka } from "./listener.ts";
