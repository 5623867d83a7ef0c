import { InitProducerId, Metadata, type RequestInput, type ResponseOf } from "@varve/protocol";
import { type Address, formatAddress } from "../arguments.ts";
import { ClientError, isRetriable } from "../errors.ts";
import type { Connection } from "./connection.ts";
import type { Pool } from "./pool.ts";
import { accepted, refusal, unanswered } from "./refusals.ts";

/** Where a topic's partitions are. */
export interface Route {
  readonly topic: string;
  readonly topicId: string;
  /** By partition. One is missing while its leader is being chosen. */
  readonly leaders: readonly (Address | undefined)[];
}

export interface Group {
  readonly leader: Address | undefined;
  readonly partitions: number[];
}

/** Keyed by the leader's address, with the leaderless under "". */
export function groupByLeader(route: Route, partitions: readonly number[]): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const partition of partitions) {
    const leader = route.leaders[partition];
    const key = leader ? formatAddress(leader) : "";
    const group = groups.get(key) ?? { leader, partitions: [] };
    group.partitions.push(partition);
    groups.set(key, group);
  }
  return groups;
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
    return { topic, topicId: found.topicId, leaders };
  }

  /** The broker that changes topics. */
  async controller(): Promise<Address> {
    const { controllerId } = await this.metadata({ topics: [] });
    const address = this.#brokers.get(controllerId);
    if (address) return address;
    throw new ClientError("CLIENT_UNAVAILABLE", "No broker is in charge; check the brokers.");
  }

  /** One that no other idempotent producer has. */
  async newProducerId(): Promise<number> {
    const reply = await (await this.#anyBroker()).call(InitProducerId, {});
    return accepted(reply, "The request for a producer id").producerId;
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
      const passing = errors.filter(isRetriable);
      const messages = new Set(passing.map(({ message }) => message));
      if (!passing[0] || messages.size === 1) throw passing[0] ?? errors[0];
      throw new ClientError(passing[0].code, [...messages].join(" "), { cause: passing[0] });
    });
  }
}
