import { randomUUID } from "node:crypto";
import { Client, type Frame, type Headers } from "./client.ts";

/** Something that a client does, and what it sees. It runs against Varve and against ActiveMQ. */
export interface Scenario {
  readonly name: string;
  readonly run: (stage: Stage) => Promise<unknown>;
  readonly sees: unknown;
  /** If that is something else. Then docs/compatibility.md has a row of this name. */
  readonly inActiveMq?: unknown;
}

/** Both brokers are set up to deliver this by priority. */
export const PRIORITIZED = "prioritized.jobs";

/** One scenario's names and connections. */
export class Stage implements Disposable {
  readonly name = randomUUID();
  readonly queue = `/queue/q.${this.name}`;
  readonly topic = `/topic/t.${this.name}`;
  readonly #port: number;
  readonly #clients: Client[] = [];

  constructor(port: number) {
    this.#port = port;
  }

  async open() {
    return this.#keep(await Client.open(this.#port));
  }

  async connect(headers?: Headers) {
    return this.#keep(await Client.connect(this.#port, headers));
  }

  /** A new client that has subscribed. */
  async subscriber(destination: string, headers?: Headers, login?: Headers) {
    const client = await this.connect(login);
    await client.subscribe(destination, headers);
    return client;
  }

  async send(destination: string, texts: readonly string[], headers?: Headers) {
    await (await this.connect()).send(destination, texts, headers);
  }

  /** Consumes what the queue has. */
  async leftInQueue() {
    await this.send(this.queue, ["end"]);
    const client = await this.subscriber(this.queue);
    const texts = await client.textsBefore("end");
    await client.disconnect();
    return texts;
  }

  /** Takes what has come by the time that a later message has, by way of another queue. */
  async arrived(client: Client) {
    const id = randomUUID();
    await client.subscribe(`/queue/${id}`, { id });
    await client.send(`/queue/${id}`, [id]);
    await client.next(({ text }) => text === id);
    return client.take(client.waiting.length);
  }

  /** The answer to a frame, and whether the connection is of use afterwards. */
  async outcome(command: string, headers?: Headers, body?: string, login?: Headers) {
    const client = await this.connect(login);
    return this.after(client, await client.ask(command, headers, body));
  }

  async after(client: Client, answer: Frame) {
    const next = await client.ask("BEGIN", { transaction: randomUUID() });
    return `${answer.command}, ${next.command === "RECEIPT" ? "open" : "closed"}`;
  }

  [Symbol.dispose]() {
    for (const client of this.#clients) client.socket.destroy();
  }

  #keep(client: Client) {
    this.#clients.push(client);
    return client;
  }
}

export const textsOf = (frames: readonly Frame[]) => frames.map(({ text }) => text);

export function pick({ headers }: Frame, ...names: string[]) {
  return Object.fromEntries(names.map((name) => [name, headers[name]]));
}
