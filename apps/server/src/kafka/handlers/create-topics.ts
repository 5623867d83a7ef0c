import type { Topics } from "@varve/broker";
import {
  ConfigSource,
  CreateTopics,
  ErrorCode,
  NIL_UUID,
  type RequestOf,
  type ResponseInput,
} from "@varve/protocol";
import { type Failure, translate } from "./errors.ts";
import { type Answer, type Handler, NODE_ID } from "./handler.ts";
import { repeated } from "./repeats.ts";

type Wanted = RequestOf<typeof CreateTopics>["topics"][number];
type TopicResponse = ResponseInput<typeof CreateTopics>["topics"][number];

const UNSET = -1;
const NAMED_TWICE: Failure = {
  errorCode: ErrorCode.INVALID_REQUEST,
  errorMessage: "The request names this topic more than once. Name it once.",
};

export const createTopics: Handler<typeof CreateTopics> = {
  api: CreateTopics,

  async handle(request, { broker }): Promise<Answer<typeof CreateTopics>> {
    const twice = repeated(request.topics.map(({ name }) => name));
    const distinct = new Map(request.topics.map((wanted) => [wanted.name, wanted]));
    const results = [...distinct].map(async ([name, wanted]) => {
      const failure = twice.has(name) ? NAMED_TWICE : refusal(wanted);
      return failure ? { name, ...failure } : create(broker.topics, wanted, request.validateOnly);
    });
    return { body: { topics: await Promise.all(results) } };
  },
};

async function create(
  topics: Topics,
  wanted: Wanted,
  validateOnly: boolean,
): Promise<TopicResponse> {
  const { name, assignments, numPartitions } = wanted;
  const partitions = assignments.length > 0 ? assignments.length : numPartitions;
  try {
    const topic = await topics.create(name, {
      ...(partitions === UNSET ? {} : { partitions }),
      config: Object.fromEntries(wanted.configs.map((config) => [config.name, config.value ?? ""])),
      validateOnly,
    });
    return {
      name,
      topicId: validateOnly ? NIL_UUID : topic.uuid,
      numPartitions: topic.partitions,
      replicationFactor: 1,
      configs: wanted.configs.map((config) => ({ ...config, configSource: ConfigSource.TOPIC })),
    };
  } catch (error) {
    return { name, ...translate(error) };
  }
}

/** What Kafka's request can say and the broker has no words for. */
function refusal({
  numPartitions,
  replicationFactor,
  assignments,
  configs,
}: Wanted): Failure | undefined {
  if (assignments.length > 0 && (numPartitions !== UNSET || replicationFactor !== UNSET)) {
    return {
      errorCode: ErrorCode.INVALID_REQUEST,
      errorMessage: "Both counts and assignments are given. Give one or the other.",
    };
  }
  if (replicationFactor !== UNSET && replicationFactor !== 1) {
    return {
      errorCode: ErrorCode.INVALID_REPLICATION_FACTOR,
      errorMessage: `The replication factor is ${replicationFactor}, and there is one broker. Use 1.`,
    };
  }
  const assignedHere = assignments
    .toSorted((a, b) => a.partition - b.partition)
    .every(
      ({ partition, brokerIds }, index) =>
        partition === index && brokerIds.length === 1 && brokerIds[0] === NODE_ID,
    );
  if (!assignedHere) {
    return {
      errorCode: ErrorCode.INVALID_REPLICA_ASSIGNMENT,
      errorMessage: `Number the partitions from 0, and assign each to broker ${NODE_ID} alone.`,
    };
  }
  if (configs.some(({ value }) => value === null)) {
    return {
      errorCode: ErrorCode.INVALID_CONFIG,
      errorMessage: "A setting has a null value. Give it one, or leave it out.",
    };
  }
  return undefined;
}
