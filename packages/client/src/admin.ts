import { CreateTopics } from "@varve/protocol";
import { checkTopicName, invalid, whole } from "./arguments.ts";
import type { Cluster } from "./network/cluster.ts";
import { refusal, unanswered } from "./network/refusals.ts";
import { retrying } from "./network/retry.ts";
import type { Topics } from "./types.ts";

const SERVER_DEFAULT = -1;

export function topicsOf(cluster: Cluster, timeoutMs: number, closing: AbortSignal): Topics {
  return {
    async create(name, { partitions, config = {} } = {}) {
      checkTopicName(name);
      const numPartitions =
        partitions === undefined ? SERVER_DEFAULT : whole("partitions", partitions, 1, 2 ** 31 - 1);
      const configs = Object.entries(config).map(([setting, value]) => {
        if (typeof value !== "string") throw invalid(setting, value, "it as a string");
        return { name: setting, value };
      });
      // The call itself is not repeated: a second one could only say that the topic exists.
      const controller = await retrying(() => cluster.controller(), timeoutMs, closing);
      const request = { topics: [{ name, numPartitions, configs }], timeoutMs };
      const [topic] = (await controller.call(CreateTopics, request)).topics;
      if (topic === undefined) throw unanswered(`topic ${name}`);
      if (topic.errorCode !== 0)
        throw refusal(topic.errorCode, `Topic ${name}`, topic.errorMessage);
      return { name, partitions: topic.numPartitions };
    },

    async list() {
      const { topics } = await retrying(
        () => cluster.metadata({ topics: null }),
        timeoutMs,
        closing,
      );
      return topics
        .map(({ name, partitions }) => ({ name: name ?? "", partitions: partitions.length }))
        .sort((a, b) => (a.name < b.name ? -1 : 1));
    },
  };
}
