import type { Broker } from "../../types.ts";

/** Which topic a lease is of. A subscription's id is never reused, so an answer is never stale. */
export class SubscriptionTopics {
  readonly #broker: Broker;
  #topics = new Map<number, string>();

  constructor(broker: Broker) {
    this.#broker = broker;
  }

  /** One for each lease. Undefined where there is no such subscription. */
  of(leases: readonly { readonly subscriptionId: number }[]): (string | undefined)[] {
    if (leases.some(({ subscriptionId }) => !this.#topics.has(subscriptionId))) {
      this.#topics = new Map(this.#broker.subscriptions.list().map(({ id, topic }) => [id, topic]));
    }
    return leases.map(({ subscriptionId }) => this.#topics.get(subscriptionId));
  }
}
