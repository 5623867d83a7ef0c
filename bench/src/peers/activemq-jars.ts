import { fetchJars } from "./maven.ts";

export const ACTIVEMQ_VERSION = "6.3.3";

/** The class path of ActiveMQ's client, which holds the broker's selector engine too. */
export function activeMqClassPath(): Promise<string> {
  return fetchJars(`activemq-${ACTIVEMQ_VERSION}`, [
    `org.apache.activemq:activemq-client:${ACTIVEMQ_VERSION}`,
  ]);
}

/** The class path of ActiveMQ's broker, with STOMP and the scheduler's store. */
export function activeMqBrokerClassPath(): Promise<string> {
  return fetchJars(
    `activemq-broker-${ACTIVEMQ_VERSION}`,
    ["broker", "stomp", "kahadb-store"].map(
      (part) => `org.apache.activemq:activemq-${part}:${ACTIVEMQ_VERSION}`,
    ),
  );
}

export const JDBC_LIBRARIES = ["org.postgresql:postgresql:42.7.7", "com.zaxxer:HikariCP:6.3.0"];

/** The class path of ActiveMQ's broker and client, with KahaDB, the JDBC store, a driver and a pool. */
export function activeMqStoresClassPath(): Promise<string> {
  return fetchJars(`activemq-jdbc-store-${ACTIVEMQ_VERSION}`, [
    ...["broker", "jdbc-store", "kahadb-store"].map(
      (part) => `org.apache.activemq:activemq-${part}:${ACTIVEMQ_VERSION}`,
    ),
    ...JDBC_LIBRARIES,
  ]);
}
