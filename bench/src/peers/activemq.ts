import { Child } from "../harness/child.ts";
import { findProgram } from "../harness/programs.ts";
import { activeMqStoresClassPath } from "./activemq-jars.ts";
import { type RunningBroker, whenReady } from "./broker.ts";
import { javaSource } from "./java.ts";

export const ACTIVEMQ_JAVA_OPTIONS = [
  "-Xms1g",
  "-Xmx1g",
  "-XX:+AlwaysPreTouch",
  "-XX:+UseParallelGC",
];

export type ActiveMqStore =
  | readonly ["jdbc", url: string, poolSize: string]
  | readonly ["kahadb", concurrentStoreAndDispatchQueues: `${boolean}`];

export async function startActiveMq(
  directory: string,
  store: ActiveMqStore,
): Promise<RunningBroker> {
  const child = new Child("ActiveMQ", findProgram("java"), [
    ...ACTIVEMQ_JAVA_OPTIONS,
    "-XX:-UsePerfData",
    "-cp",
    await activeMqStoresClassPath(),
    javaSource("ActiveMqBroker"),
    directory,
    ...store,
  ]);
  return whenReady(child, directory, async () => {
    const [, port] = /^port (\d+)\n/m.exec(child.output) ?? [];
    return port === undefined ? undefined : { port: Number(port), caughtUp: async () => {} };
  });
}

export function jdbcUrl({ host, pathname, username, password }: URL): string {
  return `jdbc:postgresql://${host}${pathname}?user=${username}&password=${password}`;
}
