import type { ProduceBatch, ProduceOutcome } from "@varve/broker";
import { ErrorCode, Produce, type RequestOf, type ResponseInput } from "@varve/protocol";
import { translate } from "./errors.ts";
import type { Answer, Handler } from "./handler.ts";

type Request = RequestOf<typeof Produce>;
type Response = ResponseInput<typeof Produce>;
type PartitionResponse = Response["topics"][number]["partitions"][number];

/** Kafka's "nothing was stored, send it again". A storage error would leave the outcome open. */
const NOT_STORED = {
  BROKER_BUSY: ErrorCode.NOT_ENOUGH_REPLICAS,
  BROKER_FULL: ErrorCode.NOT_ENOUGH_REPLICAS,
};
/** A scheduled message's unknown topic is that message's fault: fresh metadata would not cure it. */
const MESSAGES_AT_FAULT = {
  BROKER_UNKNOWN_TOPIC: ErrorCode.INVALID_RECORD,
  BROKER_UNKNOWN_PARTITION: ErrorCode.INVALID_RECORD,
};
/** A client that sends the rest again hears of the next ones then. */
const RECORD_ERRORS_MAX = 1000;
const NO_BYTES = Buffer.alloc(0);

export const produce: Handler<typeof Produce> = {
  api: Produce,
  overlaps: true,
  // Older librdkafka sends nothing compressed to a broker that does not list version 0.
  advertiseFrom: 0,

  async handle(request, { broker }): Promise<Answer<typeof Produce>> {
    if (request.acks < -1 || request.acks > 1) return { body: refuseAcks(request) };
    const batches: ProduceBatch[] = [];
    for (const { name, partitions } of request.topics) {
      for (const { partition, records } of partitions) {
        batches.push({ topic: name, partition, bytes: records ?? NO_BYTES });
      }
    }
    const outcomes = await broker.produce(batches);

    if (request.acks === 0) {
      // Closing is the only way to tell a client that expects no response.
      const error = outcomes.find((outcome) => outcome.error)?.error;
      return error
        ? { disconnect: `a send with acks=0 failed: ${translate(error).errorMessage}` }
        : {};
    }
    let next = 0;
    return { body: respond(request, (partition) => describe(partition, outcomes[next++])) };
  },
};

function respond(request: Request, answer: (partition: number) => PartitionResponse): Response {
  return {
    topics: request.topics.map(({ name, partitions }) => ({
      name,
      partitions: partitions.map(({ partition }) => answer(partition)),
    })),
  };
}

function describe(partition: number, outcome: ProduceOutcome | undefined): PartitionResponse {
  if (outcome === undefined) throw new Error("The broker gave fewer outcomes than batches.");
  if (!outcome.error) {
    return { partition, baseOffset: outcome.baseOffset, logStartOffset: outcome.startOffset };
  }
  const { error, refused = [] } = outcome;
  const recordErrors = refused.slice(0, RECORD_ERRORS_MAX).map((each) => {
    const { errorMessage, brokerCode } = translate(each.error);
    return { batchIndex: each.index, message: errorMessage, brokerCode };
  });
  const failure = translate(error, refused.length > 0 ? MESSAGES_AT_FAULT : NOT_STORED);
  return { partition, baseOffset: -1, recordErrors, ...failure };
}

function refuseAcks(request: Request): Response {
  return respond(request, (partition) => ({
    partition,
    baseOffset: -1,
    errorCode: ErrorCode.INVALID_REQUIRED_ACKS,
    errorMessage: `acks is ${request.acks}. Use -1, 0 or 1.`,
  }));
}
