import { ConfigSource, ConfigType } from "@varve/protocol";
import { NODE_ID } from "./handler.ts";
import type { Setting } from "./topic-settings.ts";

/** What tools ask before they create a topic. No flag changes these, so any client may know them. */
const FIXED: readonly (readonly [name: string, type: number, value: string])[] = [
  ["broker.id", ConfigType.INT, String(NODE_ID)],
  ["compression.type", ConfigType.STRING, "producer"],
  ["default.replication.factor", ConfigType.INT, "1"],
  ["delete.topic.enable", ConfigType.BOOLEAN, "true"],
  ["log.cleanup.policy", ConfigType.LIST, "delete"],
  ["log.message.timestamp.type", ConfigType.STRING, "CreateTime"],
  ["min.insync.replicas", ConfigType.INT, "1"],
  ["node.id", ConfigType.INT, String(NODE_ID)],
];

/** The empty name asks for what has been set for the whole cluster, which is nothing. */
export function describeBrokerSettings(broker: string): Setting[] | undefined {
  if (broker === "") return [];
  if (broker !== String(NODE_ID)) return undefined;
  const configSource = ConfigSource.DEFAULT;
  return FIXED.map(([name, configType, value]) => ({
    name,
    value,
    configType,
    configSource,
    readOnly: true,
  }));
}
