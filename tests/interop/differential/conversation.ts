import { connect } from "node:net";
import * as wire from "@varve/protocol";
import { expect, onTestFinished, vi } from "vitest";
import { RawClient } from "../../../apps/server/test/kafka-support.ts";
import { type Random, seededRandom } from "../../support/index.ts";
import type { Exchange, Excuse } from "./compare.ts";
import { Normalizer } from "./normalize.ts";

const ANSWER_MS = 20_000;

export type Side = "Varve" | "Kafka";

export interface Family {
  /** Runs once with each broker. Its random choices are the same as long as the answers are. */
  converse(talk: Conversation): Promise<void>;
  readonly excuses?: readonly Excuse[];
}

interface Options {
  readonly side: Side;
  readonly port: number;
  readonly seed: number;
  readonly prefix: string;
}

interface NewTopic {
  readonly partitions?: number;
  readonly config?: Readonly<Record<string, string>>;
}

/** One family's requests to one broker, and a record of the answers. */
export class Conversation {
  readonly exchanges: Exchange[] = [];
  /** The words of docs/compatibility.md that `differs` was given. */
  readonly cited: string[] = [];
  readonly between: Random["between"];
  readonly #options: Options;
  readonly #normalizer: Normalizer;
  #client: RawClient;
  #marks = 0;

  constructor(options: Options) {
    this.#options = options;
    this.#normalizer = new Normalizer(options.port);
    this.between = seededRandom(options.seed).between;
    this.#client = this.dial();
  }

  readonly oneOf = <Item>(...items: Item[]): Item => items[this.between(0, items.length - 1)];

  /** For a topic, a group or a transactional id: all families share the brokers. */
  readonly named = (name: string) => `${this.#options.prefix}-${name}`;

  readonly someVersion = (api: wire.Api, least = api.minVersion) =>
    this.between(least, api.maxVersion);

  /** Records the answer. Without a version, it picks one. */
  async call<A extends wire.Api>(
    api: A,
    request: wire.RequestInput<A>,
    version = this.someVersion(api),
  ) {
    const answer = await this.ask(api, request, version);
    this.note(api.name, answer, request, version);
    return answer;
  }

  /** Records nothing: for preparing and for polling. */
  async ask<A extends wire.Api>(api: A, request: wire.RequestInput<A>, version = api.maxVersion) {
    const { socket } = this.#client;
    const timer = setTimeout(() => socket.destroy(), ANSWER_MS);
    return this.#client
      .call(api, request, version)
      .finally(() => clearTimeout(timer))
      .catch((cause: unknown) => {
        const what = `${api.name} ${version} ${JSON.stringify(request).slice(0, 500)}`;
        throw new Error(`${this.#options.side} did not answer ${what}`, { cause });
      });
  }

  /** Records anything else that both brokers should agree on. */
  note(call: string, answer: unknown, request: unknown = {}, version = 0) {
    const normal = (value: unknown) => this.#normalizer.apply(value);
    this.exchanges.push({ call, version, answer: normal(answer), request: normal(request) });
  }

  /** A difference that is meant. `documented` are words of docs/compatibility.md. */
  differs(documented: string, outcome: unknown, expected: Record<Side, unknown>) {
    const { side } = this.#options;
    this.cited.push(documented);
    expect.soft(outcome, `${side}: ${documented}`).toEqual(expected[side]);
  }

  /** Another connection, for a call that waits, or that ends its connection. */
  dial() {
    const { port } = this.#options;
    const client = new RawClient(connect({ host: "127.0.0.1", port, noDelay: true }));
    onTestFinished(() => void client.socket.destroy());
    return client;
  }

  until<Result>(check: () => Promise<Result>) {
    return vi.waitFor(check, { timeout: 60_000, interval: 5 });
  }

  /** Resolves once it takes messages. */
  async createTopic(shortName: string, { partitions = 1, config = {} }: NewTopic = {}) {
    const name = this.named(shortName);
    const configs = Object.entries(config).map(([setting, value]) => ({ name: setting, value }));
    const topics = [{ name, numPartitions: partitions, configs }];
    const [created] = (await this.ask(wire.CreateTopics, { topics, timeoutMs: 60_000 })).topics;
    expect(created.errorCode).toBe(0);
    await this.settle();
    return { name, topicId: created.topicId };
  }

  /**
   * Kafka answers a change of topics or settings before its broker has applied it. It applies them
   * in order, so once a second later change shows, all that came before the first is in force.
   */
  async settle() {
    const name = this.named("marker");
    if (this.#marks === 0)
      await this.ask(wire.CreateTopics, { topics: [{ name }], timeoutMs: 60_000 });
    for (let round = 0; round < 2; round++) {
      const setting = { name: "delete.retention.ms", value: `${++this.#marks}` };
      const configs = [{ ...setting, operation: wire.ConfigOperation.SET }];
      const resources = [{ resourceType: 2, name, configs, configNames: [setting.name] }];
      await this.until(async () => {
        const altered = await this.ask(wire.IncrementalAlterConfigs, { resources });
        expect(altered.resources[0].errorCode).toBe(0);
        const described = await this.ask(wire.DescribeConfigs, { resources });
        expect(described.resources[0].configs).toMatchObject([setting]);
      });
    }
  }
}
