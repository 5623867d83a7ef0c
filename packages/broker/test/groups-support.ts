import type { Broker, Joined, JoinRequest } from "@varve/broker";

const int = (value: number) => Buffer.of(value >> 24, value >> 16, value >> 8, value);
const text = (value: string) => Buffer.concat([int(value.length).subarray(2), Buffer.from(value)]);

/** A consumer's metadata, as Kafka's clients write it. */
export function reading(...topics: string[]) {
  return Buffer.concat([Buffer.alloc(2), int(topics.length), ...topics.map(text), int(-1)]);
}

/** A consumer's assignment, as Kafka's clients write it. */
export function given(topic: string, ...partitions: number[]) {
  const list = [int(partitions.length), ...partitions.map(int)];
  return Buffer.concat([Buffer.alloc(2), int(1), text(topic), ...list, int(-1)]);
}

export const SESSION_MS = 10_000;
export const REBALANCE_MS = 30_000;

export function consumer(more: Partial<JoinRequest> = {}, topic = "t"): JoinRequest {
  return {
    clientId: "c",
    host: "127.0.0.1",
    sessionMs: SESSION_MS,
    rebalanceMs: REBALANCE_MS,
    protocolType: "consumer",
    protocols: [{ name: "range", metadata: reading(topic) }],
    ...more,
  };
}

/** All sync. The first is given partition 0, the second partition 1, and so on. */
export function syncAll(broker: Broker, group: string, members: Joined[], topic = "t") {
  const assignments = members.map(({ memberId }, at) => ({
    memberId,
    assignment: given(topic, at),
  }));
  return Promise.all(members.map((one) => broker.groups.sync(group, { ...one, assignments })));
}

/** A stable group, on a broker whose first rebalance does not wait. */
export async function formGroup(
  broker: Broker,
  group: string,
  topic = "t",
  ...requests: Partial<JoinRequest>[]
) {
  const all = (requests.length > 0 ? requests : [{}]).map((more) => consumer(more, topic));
  // The group waits for an id that is reserved, so nobody is left out of the first generation.
  const memberId = broker.groups.reserve(group, all[0]);
  const joins = all.map((request) => broker.groups.join(group, request));
  broker.groups.leave(group, [{ memberId }]);
  const members = await Promise.all(joins);
  await syncAll(broker, group, members, topic);
  return members;
}
