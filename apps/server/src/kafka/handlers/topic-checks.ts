import { BrokerError, type Topic, type Topics } from "@varve/broker";
import { NODE_ID } from "./handler.ts";

export function requireTopic(topics: Topics, name: string): Topic {
  const topic = topics.get(name);
  if (topic) return topic;
  const message = `There is no topic ${JSON.stringify(name)}. Check the name, or create it.`;
  throw new BrokerError("BROKER_UNKNOWN_TOPIC", message);
}

export function isAssignedHere({ brokerIds }: { readonly brokerIds: readonly number[] }): boolean {
  return brokerIds.length === 1 && brokerIds[0] === NODE_ID;
}
