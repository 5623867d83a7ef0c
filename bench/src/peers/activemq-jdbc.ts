import { fileURLToPath } from "node:url";
import { Child } from "../harness/child.ts";
import { wrongData } from "../harness/errors.ts";
import { findProgram } from "../harness/programs.ts";
import { activeMqJdbcClassPath } from "./activemq-jars.ts";
import { type RunningBroker, whenReady } from "./broker.ts";

const ORDER_MS_MAX = 300_000;

export const ACTIVEMQ_JAVA_OPTIONS = [
  "-Xms1g",
  "-Xmx1g",
  "-XX:+AlwaysPreTouch",
  "-XX:+UseParallelGC",
];

export async function startActiveMq(
  directory: string,
  databaseUrl: string,
  poolSize: number,
): Promise<RunningBroker> {
  const child = await java("ActiveMQ", "ActiveMqJdbcBroker", [
    directory,
    jdbcUrl(databaseUrl),
    `${poolSize}`,
  ]);
  return whenReady(child, directory, async () => {
    const [, port] = /^port (\d+)\n/m.exec(child.output) ?? [];
    return port === undefined ? undefined : { port: Number(port), caughtUp: async () => {} };
  });
}

/** ActiveMQ's own client, over OpenWire. */
export class ActiveMqSenders implements AsyncDisposable {
  readonly #child: Child;
  #rounds = 0;

  static async start(
    databaseUrl: string,
    senders: number,
    bytes: number,
  ): Promise<ActiveMqSenders> {
    const args = [jdbcUrl(databaseUrl), `${senders}`, `${bytes}`];
    return new ActiveMqSenders(await java("ActiveMQ's client", "ActiveMqSenders", args));
  }

  private constructor(child: Child) {
    this.#child = child;
  }

  /** To new queues. Resolves to the seconds that it took. */
  async send(port: number, queues: number, messages: number): Promise<number> {
    const name = `round${++this.#rounds}`;
    return (await this.#order(`send ${name} ${port} ${queues} ${messages}`, `sent ${name}`)) / 1e9;
  }

  /** Throws unless the table has each message of the last `send` whole, and once. */
  async check(messages: number): Promise<void> {
    const name = `round${this.#rounds}`;
    const found = await this.#order(`check ${name}`, `checked ${name}`);
    if (found !== messages) throw wrongData(`${found} of ${messages} messages came back`);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#child.kill();
  }

  #order(line: string, answer: string): Promise<number> {
    const child = this.#child;
    const pattern = new RegExp(`^${answer} (\\d+)\\n`, "m");
    child.process.stdin?.write(`${line}\n`);
    return child.until(`it had ${answer}`, ORDER_MS_MAX, async () => {
      const [, number] = pattern.exec(child.output) ?? [];
      return number === undefined ? undefined : Number(number);
    });
  }
}

async function java(name: string, source: string, args: readonly string[]): Promise<Child> {
  const file = fileURLToPath(new URL(`../../java/${source}.java`, import.meta.url));
  const options = [
    ...ACTIVEMQ_JAVA_OPTIONS,
    "-XX:-UsePerfData",
    "-cp",
    await activeMqJdbcClassPath(),
  ];
  return new Child(name, findProgram("java"), [...options, file, ...args], { input: true });
}

function jdbcUrl(url: string): string {
  const { host, pathname, username, password } = new URL(url);
  return `jdbc:postgresql://${host}${pathname}?user=${username}&password=${password}`;
}
