/**
 * Kafka's topic settings that are taken and have no effect, so that programs which give them run
 * unchanged. Each has Kafka's type, and the value that says what Varve does, where one can.
 */
export const INERT_SETTINGS = {
  "compression.gzip.level": ["INT", null],
  "compression.lz4.level": ["INT", null],
  "compression.type": ["STRING", "producer"],
  "compression.zstd.level": ["INT", null],
  "file.delete.delay.ms": ["LONG", null],
  "flush.messages": ["LONG", null],
  "flush.ms": ["LONG", null],
  "index.interval.bytes": ["INT", null],
  "local.retention.bytes": ["LONG", null],
  "local.retention.ms": ["LONG", null],
  "message.downconversion.enable": ["BOOLEAN", "false"],
  "message.timestamp.after.max.ms": ["LONG", null],
  "message.timestamp.before.max.ms": ["LONG", null],
  "message.timestamp.difference.max.ms": ["LONG", null],
  "message.timestamp.type": ["STRING", "CreateTime"],
  "min.insync.replicas": ["INT", "1"],
  preallocate: ["BOOLEAN", null],
  "remote.storage.enable": ["BOOLEAN", "false"],
  "segment.bytes": ["INT", null],
  "segment.index.bytes": ["INT", null],
  "segment.jitter.ms": ["LONG", null],
  "segment.ms": ["LONG", null],
  "unclean.leader.election.enable": ["BOOLEAN", "false"],
} as const;

export type InertSetting = keyof typeof INERT_SETTINGS;

export function isInertSetting(name: string): name is InertSetting {
  return Object.hasOwn(INERT_SETTINGS, name);
}
