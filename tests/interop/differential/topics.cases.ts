// Generated calls that create, grow, configure, describe and delete a few topics.

import * as wire from "@varve/protocol";
import type { Conversation, Family } from "./conversation.ts";

const CALLS = 120;
const NO_SUCH_ID = "00000000-0000-0000-0000-0000000000ff";
/** The settings that both have, with the same default, and values to try. */
const SETTINGS: Record<string, (string | null)[]> = {
  "cleanup.policy": ["compact", "delete", "compact,delete", "never"],
  "retention.ms": ["86400000", "-1", "-2", "9223372036854775807", "1.5", "soon", "", null],
  "retention.bytes": ["1000000", "-1", "0", "much"],
  "delete.retention.ms": ["0", "5000", "-1"],
  "min.compaction.lag.ms": ["0", "5000", "-1"],
  "min.cleanable.dirty.ratio": ["0.25", "0.75", "1.5"],
};
const configNames = Object.keys(SETTINGS);

async function converse(talk: Conversation) {
  const { between, oneOf, named } = talk;
  const timeoutMs = 30_000;
  const ids = [NO_SUCH_ID];
  const goodName = () => named(oneOf("a", "b", "c"));
  const someName = () =>
    between(0, 7) > 0 ? goodName() : oneOf("", ".", "..", "a b", "湖", "x".repeat(250));
  const some = <Item>(make: () => Item) => Array.from({ length: oneOf(1, 1, 1, 2) }, make);
  const validateOnly = () => between(0, 4) === 0;
  const someSetting = () => {
    const name = oneOf(...configNames, "no.such.setting");
    return { name, value: oneOf(...(SETTINGS[name] ?? ["1"])) };
  };

  const assigned = (...partitions: number[]) =>
    partitions.map((partition) => ({ partition, brokerIds: [1] }));

  const create = async () => {
    const topics = some(() => ({
      name: someName(),
      ...oneOf<object>(
        {},
        { numPartitions: between(1, 3), replicationFactor: 1 },
        { numPartitions: oneOf(0, -2) },
        { replicationFactor: oneOf(0, 2, -2) },
        { assignments: oneOf(assigned(0, 1), assigned(1), assigned(0, 0)) },
        { assignments: [{ partition: 0, brokerIds: oneOf([], [2], [1, 1]) }] },
        { assignments: assigned(0), numPartitions: 1 },
        { configs: [someSetting()] },
      ),
    }));
    const request = { topics, timeoutMs, validateOnly: validateOnly() };
    const version = talk.someVersion(wire.CreateTopics);
    const answer = await talk.ask(wire.CreateTopics, request, version);
    const outcomes = answer.topics.map(({ configs, topicId, ...rest }) => {
      if (topicId !== wire.NIL_UUID && !request.validateOnly) ids.push(topicId);
      return { ...rest, configs: configs?.filter(({ name }) => name in SETTINGS) ?? [] };
    });
    talk.note("CreateTopics", outcomes, request, version);
  };
  const remove = () => {
    const topics = some(() =>
      oneOf<object>(
        { name: someName() },
        { topicId: oneOf(...ids) },
        { name: someName(), topicId: NO_SUCH_ID },
        {},
      ),
    );
    return talk.call(wire.DeleteTopics, { topics, topicNames: some(someName), timeoutMs });
  };
  const grow = () => {
    const topics = some(() => ({
      name: someName(),
      count: between(-1, 4),
      assignments: oneOf(null, null, [{ brokerIds: oneOf([1], [2]) }]),
    }));
    return talk.call(wire.CreatePartitions, { topics, timeoutMs, validateOnly: validateOnly() });
  };
  const alter = () => {
    // Kafka never answers an AlterConfigs that names a topic twice.
    const resources = [...new Set(some(someName))].map((name) => ({
      resourceType: wire.ConfigResource.TOPIC,
      name,
      configs: some(() => ({ ...someSetting(), operation: oneOf(0, 0, 0, 1, 2, 3) })),
    }));
    const api = oneOf<wire.Api>(wire.IncrementalAlterConfigs, wire.AlterConfigs);
    return talk.call(api, { resources, validateOnly: validateOnly() });
  };
  const describe = () => {
    const resources = [
      {
        resourceType: wire.ConfigResource.TOPIC,
        name: someName(),
        configNames: oneOf(configNames, ["no.such.setting"]),
      },
    ];
    return talk.call(wire.DescribeConfigs, { resources });
  };
  const metadata = () => {
    const byId = between(0, 3) === 0;
    const topics = some(() =>
      byId ? { name: null, topicId: oneOf(...ids) } : { name: someName() },
    );
    const version = talk.someVersion(wire.Metadata, byId ? 12 : 4);
    return talk.call(wire.Metadata, { topics, allowAutoTopicCreation: false }, version);
  };
  const cluster = () => talk.call(wire.DescribeCluster, { endpointType: oneOf(1, 1, 2, 3) });

  for (const name of ["a", "b"]) ids.push((await talk.createTopic(name)).topicId);
  for (let n = 0; n < CALLS; n++) {
    const change = oneOf<() => Promise<unknown>>(create, create, remove, grow, alter, alter, alter);
    await change();
    await talk.settle();
    await oneOf<() => Promise<unknown>>(describe, describe, metadata, metadata, cluster)();
  }
  const { name } = await talk.createTopic("old", { partitions: 2 });
  for (const version of [0, 1, 2, 3])
    await talk.call(wire.Metadata, { topics: [{ name }] }, version);
}

const { INVALID_TOPIC_EXCEPTION, TOPIC_ALREADY_EXISTS, UNKNOWN_TOPIC_OR_PARTITION } =
  wire.ErrorCode;

export default {
  converse,
  excuses: [
    {
      documented: "may be refused for its other fault",
      covers: ({ field, varve, kafka }) =>
        field === "CreateTopics.errorCode" &&
        varve !== 0 &&
        (kafka === INVALID_TOPIC_EXCEPTION || kafka === TOPIC_ALREADY_EXISTS),
    },
    {
      documented: "The calls for settings say that a topic is unknown",
      covers: ({ field, varve, kafka }) =>
        field.endsWith("Configs.resources.errorCode") &&
        varve === UNKNOWN_TOPIC_OR_PARTITION &&
        kafka !== 0,
    },
  ],
} satisfies Family;
