import { Metadata, type RequestInput, type ResponseOf } from "@varve/protocol";
import type { Address } from "../arguments.ts";
import { isRetriable } from "../errors.ts";
import type { Connection } from "./connection.ts";
import type { Pool } from "./pool.ts";
import { refusal, unanswered } from "./refusals.ts";

/** Where a topic's partitions are. */
export interface Route {
  readonly topicId: string;
  /** By partition. One is missing while its leader is being chosen. */
  readonly leaders: readonly (Address | undefined)[];
}

/** What the brokers say of themselves and their topics. Each method makes one attempt. */
export class Cluster {
  readonly #pool: Pool;
  readonly #seeds: readonly Address[];
  #brokers = new Map<number, Address>();

  constructor(pool: Pool, seeds: readonly Address[]) {
    this.#pool = pool;
    this.#seeds = seeds;
  }

  async route(topic: string, { create }: { create: boolean }): Promise<Route> {
    const request = { topics: [{ name: topic }], allowAutoTopicCreation: create };
    const [found] = (await this.metadata(request)).topics;
    if (found === undefined) throw unanswered(`topic ${topic}`);
    if (found.errorCode !== 0) throw refusal(found.errorCode, `Topic ${topic}`);
    const leaders = found.partitions
      .toSorted((a, b) => a.partition - b.partition)
      .map(({ leaderId }) => this.#brokers.get(leaderId));
    if (leaders.length === 0) throw unanswered(`the partitions of ${topic}`);
    return { topicId: found.topicId, leaders };
  }

  /** A connection to the broker that creates topics. */
  async controller(): Promise<Connection> {
    const { controllerId } = await this.metadata({ topics: [] });
    const address = this.#brokers.get(controllerId);
    return address ? this.#pool.open(address) : this.#anyBroker();
  }

  async metadata(request: RequestInput<typeof Metadata>): Promise<ResponseOf<typeof Metadata>> {
    const response = await (await this.#anyBroker()).call(Metadata, request);
    this.#brokers = new Map(
      response.brokers.map(({ nodeId, host, port }) => [nodeId, { host, port }]),
    );
    return response;
  }

  async #anyBroker(): Promise<Connection> {
    const addresses = [...this.#seeds, ...this.#brokers.values()];
    const open = addresses.map((address) => this.#pool.ifOpen(address)).find(Boolean);
    if (open) return open;
    // All at once, so that a silent host does not use up the deadline of those after it.
    const attempts = addresses.map((address) => this.#pool.open(address));
    return Promise.any(attempts).catch(({ errors }: { errors: unknown[] }) => {
      throw errors.find(isRetriable) ?? errors[0];
    });
  }
}
