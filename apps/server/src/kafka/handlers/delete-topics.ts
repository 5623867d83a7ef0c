import type { Topics } from "@varve/broker";
import { DeleteTopics, ErrorCode, NIL_UUID, type RequestOf } from "@varve/protocol";
import { type Failure, invalidRequest, translate } from "./errors.ts";
import type { Answer, Handler } from "./handler.ts";
import { changeEach } from "./repeats.ts";

type Wanted = RequestOf<typeof DeleteTopics>["topics"][number];

const MERELY_MISSING = { BROKER_INVALID_TOPIC: ErrorCode.UNKNOWN_TOPIC_OR_PARTITION };

export const deleteTopics: Handler<typeof DeleteTopics> = {
  api: DeleteTopics,

  async handle(request, { broker }): Promise<Answer<typeof DeleteTopics>> {
    const named = request.topicNames.map((name) => ({ name, topicId: NIL_UUID }));
    const results = await changeEach(
      [...request.topics, ...named],
      ({ name, topicId }) => `${topicId} ${name}`,
      (wanted) => remove(broker.topics, wanted),
    );
    return { body: { topics: results.map(([wanted, result]) => ({ ...wanted, ...result })) } };
  },
};

async function remove(topics: Topics, wanted: Wanted): Promise<Wanted | Failure> {
  if ((wanted.name === null) === (wanted.topicId === NIL_UUID)) {
    return invalidRequest("Give a topic's name or its id, and not both.");
  }
  const name = wanted.name ?? topics.getByUuid(wanted.topicId)?.name;
  if (name === undefined) {
    const errorMessage = "No topic has this id. Ask Metadata for the present ones.";
    return { errorCode: ErrorCode.UNKNOWN_TOPIC_ID, errorMessage };
  }
  const topic = topics.get(name);
  return topics.delete(name).then(
    () => ({ name, topicId: topic?.uuid ?? NIL_UUID }),
    (error: unknown) => translate(error, topic ? undefined : MERELY_MISSING),
  );
}
