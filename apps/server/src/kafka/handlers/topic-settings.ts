import type { Topic } from "@varve/broker";
import { ConfigSource, ConfigType } from "@varve/protocol";

export interface Setting {
  readonly name: string;
  readonly value: string | null;
  readonly configSource: number;
  readonly configType: number;
}

/** Every setting of a topic as Kafka's tools show it: as it was given, or else the value in force. */
export function describeSettings({ config, settings }: Topic): Setting[] {
  const policy = [settings.compacts && "compact", settings.expires && "delete"].filter(Boolean);
  const inForce: [name: string, type: number, value: string | number | boolean | undefined][] = [
    ["cleanup.policy", ConfigType.LIST, policy.join()],
    ["delete.retention.ms", ConfigType.LONG, settings.tombstoneMs],
    ["index.header", ConfigType.STRING, settings.indexing.header],
    ["index.keys", ConfigType.BOOLEAN, settings.indexing.keys],
    ["max.message.bytes", ConfigType.INT, settings.maxBatchBytes],
    ["min.cleanable.dirty.ratio", ConfigType.DOUBLE, settings.dirtyRatio],
    ["min.compaction.lag.ms", ConfigType.LONG, settings.compactionLagMs],
    ["priority.enabled", ConfigType.BOOLEAN, settings.prioritized],
    ["retention.bytes", ConfigType.LONG, settings.retentionBytes],
    ["retention.consumed", ConfigType.BOOLEAN, settings.untilConsumed],
    ["retention.ms", ConfigType.LONG, settings.retentionMs],
  ];
  return inForce.map(([name, configType, value]) => ({
    name,
    value: config[name] ?? (value === Infinity ? "-1" : (value?.toString() ?? null)),
    configSource: name in config ? ConfigSource.TOPIC : ConfigSource.DEFAULT,
    configType,
  }));
}
