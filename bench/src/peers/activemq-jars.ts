import { fetchJars } from "./maven.ts";

export const ACTIVEMQ_VERSION = "6.3.3";

/** The class path of ActiveMQ's client, which holds the broker's selector engine too. */
export function activeMqClassPath(): Promise<string> {
  return fetchJars(`activemq-${ACTIVEMQ_VERSION}`, [
    `org.apache.activemq:activemq-client:${ACTIVEMQ_VERSION}`,
  ]);
}
