export type { KafkaLimits } from "./limits.ts";
export { type KafkaListener, type KafkaOptions, listenKafka } from "./listener.ts";
